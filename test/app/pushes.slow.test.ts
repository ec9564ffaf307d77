import { expect, test } from 'vitest';
import { takeProgressUpdate } from '../../src/queue/progress-budget.ts';
import { said, startApp, workflowFile } from './support/app.ts';

const app = await startApp();

test('under classic protection the commit is signed, and CI that will not start is not called pending', async () => {
  const files = workflowFile({ test: {} }, { on: { pull_request: { branches: ['next'] } } });
  const repo = app.repository({ protectedBranches: ['main'], files });
  const issue = await repo.labelledIssue();
  await app.settle();
  expect(repo.state.signedCommits).toContain(repo.pullRequests[0].head.sha);
  expect(said(issue)).toEqual([expect.stringContaining('No workflow runs for this change')]);
});

test('a push that GitHub was too slow to check is tried again', async () => {
  const repo = app.repository({ slowPushes: 3 });
  await repo.labelledIssue();
  await app.settle();
  expect([repo.repairs.length, repo.pullRequests.length, repo.state.slowPushes]).toEqual([1, 1, -1]);
});

test('a fix whose base has changed a workflow meanwhile is proven again there, and pushed', async () => {
  const script = async () => void (await repo.push({ files: workflowFile({ test: {}, lint: {} }) }));
  const repo = app.repository({ script, files: workflowFile({ test: {} }) });
  await repo.labelledIssue();
  await app.settle();
  expect(repo.git('rev-parse', `${repo.pullRequests[0].head.sha}^`)).toBe(repo.head());
  expect(repo.proofs).toMatchObject([{ task: { commit: repo.head() } }]);
});

test("with the hour's progress updates used up, a run shows only its start and its ending", async () => {
  const stages = async ({ trace }) => {
    await trace.append({ type: 'stage.started', stage: 'agent' });
    if (repo.repairs.length === 1) throw new Error('A passing fault');
  };
  const repo = app.repository({ script: stages });
  let allowed = 0;
  while (await takeProgressUpdate(app.state.redis, repo.state.installation.id)) allowed++;
  const issue = await repo.labelledIssue();
  await app.settle();
  expect(2 * allowed).toBeLessThan(250);
  expect(JSON.stringify(repo.requests())).not.toContain('will resume by itself');
  expect(said(issue)).toEqual([expect.stringContaining('Opened #')]);
});
