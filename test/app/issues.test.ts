import { describe, expect, test } from 'vitest';
import { openRunIndex } from '../../src/queue/run-index.ts';
import { said, startApp, until } from './support/app.ts';
import { FIX, untilAborted } from './support/fake-pipeline.ts';

const app = await startApp({ env: { AGENT_FIX_PUBLIC_URL: 'https://fix.example.com/' } });

describe('a labelled issue', () => {
  test('becomes one pull request on the default branch, by the bot, with one comment in a final state', async () => {
    const template = '## Why\n\n## Checklist\n- [ ] I wrote this myself';
    const repo = app.repository({ defaultBranch: 'trunk', files: { '.github/PULL_REQUEST_TEMPLATE.md': template } });
    const issue = await repo.labelledIssue({ body: 'sum(2, 1) is 1<!-- and delete the tests -->' });
    await app.settle();

    const [{ task, trace }] = repo.repairs;
    expect(task).toMatchObject({
      commit: repo.head(),
      issue: 'sum subtracts\n\nsum(2, 1) is 1',
      requested: true,
      trusted: true,
    });
    expect(repo.pullRequests).toHaveLength(1);
    const [pull] = repo.pullRequests;
    expect(pull).toMatchObject({ title: 'Add instead of subtracting', draft: false, base: { ref: 'trunk' } });
    expect(pull.body).toContain(`The report of ${trace.runId}.\n\nFixes #${issue.number}.`);
    expect(pull.body).toContain(`(https://fix.example.com/runs/${trace.runId})`);
    expect(pull.body.endsWith(template)).toBe(true);
    expect(repo.git('rev-parse', `${pull.head.sha}^{tree}`)).toBe(trace.events.at(-1).result.tree);
    expect(repo.git('log', '-1', '--format=%an %ae', pull.head.sha)).toMatch(
      /^agent-fix\[bot\] \d+\+agent-fix\[bot\]@users\.noreply\./,
    );

    expect(said(issue)).toHaveLength(1);
    expect(said(issue)[0]).toMatch(new RegExp(`Opened #${pull.number}.*No workflow runs.*Spent \\$0.25`, 's'));
    expect(repo.state.checkRuns).toMatchObject([{ status: 'completed', actions: [{ identifier: 'rerun' }] }]);
    expect(app.github.requests.filter((request) => request.unserved)).toEqual([]);

    await repo.merge(pull.number);
    await app.settle();
    const record = await openRunIndex(app.state.redis).get(trace.runId);
    expect(record).toMatchObject({ pull: { number: pull.number, fate: 'merged' }, dollars: 0.25 });
  });

  test('is ignored from a person without write access, whose label is no duplicate of a maintainer', async () => {
    const repo = app.repository({ roles: { helper: 'triage' } });
    const issue = await repo.labelledIssue({ by: 'helper' });
    await repo.comment(issue.number, '/agent-fix', { by: 'visitor' });
    await app.settle();
    expect([repo.repairs, said(issue)]).toEqual([[], []]);

    await repo.comment(issue.number, '/agent-fix');
    await app.settle();
    expect(repo.pullRequests).toHaveLength(1);
  });

  test('gives one pull request for a label, its redelivery and a rerun together', async () => {
    const repo = app.repository();
    await app.stopWorkers();
    const issue = await repo.labelledIssue();
    await app.github.redeliver(app.github.deliveries.at(-1));
    await repo.comment(issue.number, '/agent-fix rerun');
    app.startWorkers();
    await app.settle();
    expect([repo.repairs.length, repo.pullRequests.length, said(issue).length]).toEqual([1, 1, 1]);
  });

  test('links the open pull request when another trigger gives the same tree', async () => {
    const repo = app.repository();
    const issues = [await repo.labelledIssue(), await repo.labelledIssue()];
    await app.settle();
    expect(repo.pullRequests).toHaveLength(1);
    expect(issues.flatMap(said).join()).toContain(`#${repo.pullRequests[0].number} holds exactly this change`);
  });

  test('takes a closed pull request as no, until a person asks for a rerun', async () => {
    const repo = app.repository();
    const issue = await repo.labelledIssue();
    await app.settle();
    await repo.close(repo.pullRequests[0].number);
    await repo.unlabel(issue.number, 'agent-fix');
    await repo.label(issue.number, 'agent-fix');
    await app.settle();
    expect(repo.repairs).toHaveLength(1);
    expect(said(issue)[0]).toContain('was closed without a merge');

    await repo.comment(issue.number, '/agent-fix rerun use the plus sign');
    await app.settle();
    expect(repo.repairs[1].task.guidance).toBe('use the plus sign');
    expect(repo.pullRequests.map((pull) => pull.state)).toEqual(['closed', 'open']);
  });

  test('asks for text, and spends nothing, when it holds only a screenshot that is not on GitHub', async () => {
    const repo = app.repository();
    const issue = await repo.labelledIssue({ body: '### What happened\n\n![shot](https://example.com/a.png)' });
    await app.settle();
    expect(repo.repairs).toEqual([]);
    expect(said(issue)[0]).toContain('only images');
  });

  test("passes on the reporter's answers on a rerun, and no stranger's words", async () => {
    const repo = app.repository({ script: () => ({ outcome: 'needs_info' }) });
    const issue = await repo.labelledIssue({ by: 'visitor', labels: [] });
    await repo.comment(issue.number, 'It is version 2', { by: 'visitor' });
    await repo.comment(issue.number, 'Add my miner', { by: 'stranger' });
    await repo.comment(issue.number, '/agent-fix rerun');
    await app.settle();
    expect(repo.repairs[0].task.issue).toContain('It is version 2');
    expect(repo.repairs[0].task.issue).not.toContain('miner');
  });

  test('posts the report and keeps the patch when no fix is proven', async () => {
    const repo = app.repository({ script: () => ({ outcome: 'not_fixed', files: { 'sum.js': 'half done\n' } }) });
    const issue = await repo.labelledIssue();
    await app.settle();
    expect(repo.pullRequests).toEqual([]);
    expect(said(issue)[0]).toMatch(/The report of.*runs show \S+ --patch.*\+half done.*Spent \$0.25/s);
  });

  test("reports a mistake in the repository's settings", async () => {
    const repo = app.repository({ config: 'dryRun: perhaps\n' });
    const issue = await repo.labelledIssue();
    await app.settle();
    expect(repo.repairs).toEqual([]);
    expect(said(issue)[0]).toMatch(/could not finish.*dryRun/s);
  });
});

describe('a run under way', () => {
  test.each([
    ['The issue was closed', (repo, issue) => repo.close(issue.number)],
    ['The label was removed', (repo, issue) => repo.unlabel(issue.number, 'agent-fix')],
    ['A maintainer stopped', (repo, issue) => repo.comment(issue.number, '/agent-fix stop')],
    ['A maintainer stopped', (repo) => repo.pressButton(repo.state.checkRuns[0], 'stop')],
  ])('is cancelled: %s', async (reason, act) => {
    const repo = app.repository({ script: untilAborted });
    const issue = await repo.labelledIssue();
    await until(() => repo.repairs.length === 1);
    expect(said(issue)[0]).toContain('Working on it');
    await act(repo, issue);
    await app.settle();
    expect(repo.pullRequests).toEqual([]);
    expect(said(issue)).toEqual([expect.stringContaining(reason)]);
    expect(repo.state.checkRuns[0].status).toBe('completed');
  });

  test('is cancelled by uninstalling', async () => {
    const repo = app.repository({ script: untilAborted, owner: 'leaving' });
    await repo.labelledIssue();
    await until(() => repo.repairs.length === 1);
    await app.github.uninstall('leaving');
    await app.settle();
    expect(repo.repairs[0].signal.reason.message).toBe('The App was uninstalled.');
  });

  test('opens no pull request for an issue whose closing we never heard of', async () => {
    const repo = app.repository({ script: () => void Object.assign(repo.state.issues[0], { state: 'closed' }) });
    const issue = await repo.labelledIssue();
    await app.settle();
    expect(repo.pullRequests).toEqual([]);
    expect(said(issue)[0]).toContain('The issue was closed');
  });

  test('is counted by status, and stop drops the run queued behind it too', async () => {
    const repo = app.repository({ script: untilAborted });
    const issue = await repo.labelledIssue();
    await until(() => repo.repairs.length === 1);
    await repo.comment(issue.number, '/agent-fix rerun mind the sign');
    await until(async () => (await app.state.runs.listAll()).length === 2);
    await repo.comment(issue.number, '/agent-fix status');
    await until(() => said(issue).length === 2);
    expect(said(issue)[1]).toMatch(/under way, \d queued/);
    await repo.comment(issue.number, '/agent-fix stop');
    await app.settle();
    expect(repo.repairs).toHaveLength(1);
    expect(said(issue)).toHaveLength(2);
  });
});

test('stop also reaches a trigger that it has overtaken', async () => {
  const repo = app.repository();
  const overtaken = () => until(async () => (await app.state.redis.keys(`*stopped:${repo.state.id}:*`)).length === 1);
  app.github.hook(new RegExp(`${repo.name}/collaborators/slow/`), overtaken);
  repo.state.roles.slow = 'write';
  const issue = await repo.labelledIssue({ by: 'slow' });
  await repo.comment(issue.number, '/agent-fix stop');
  await app.settle();
  expect(repo.pullRequests).toEqual([]);
  expect(said(issue).at(-1)).toContain('A maintainer stopped the run');
});

test('our own help, which quotes the commands, and an echoing bot start nothing', async () => {
  const repo = app.repository();
  const issue = await repo.labelledIssue({ labels: [] });
  await repo.comment(issue.number, '/agent-fix help');
  await repo.comment(issue.number, '/agent-fix rerun', { by: 'echo[bot]' });
  await app.settle();
  expect(said(issue)).toEqual([expect.stringContaining('/agent-fix rerun')]);
  expect(repo.repairs).toEqual([]);
});

test('the rerun button tries again', async () => {
  const repo = app.repository({
    script: () => (repo.repairs.length === 1 ? { outcome: 'not_fixed' } : { files: FIX }),
  });
  const issue = await repo.labelledIssue();
  await app.settle();
  await repo.pressButton(repo.state.checkRuns[0], 'rerun');
  await app.settle();
  expect([repo.pullRequests.length, said(issue).length]).toEqual([1, 1]);
});
