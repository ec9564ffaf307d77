import { expect, test } from 'vitest';
import { openRunIndex } from '../../src/queue/run-index.ts';
import { pullsOf } from '../../src/runs/pulls.ts';
import { startApp, until } from './support/app.ts';

const app = await startApp();
const script = ({ task }) => (task.rerun ? { files: { 'sum.test.js': 'test\n' } } : {});

test.each([
  ['renamed', (repo) => `${repo.state.owner}/totals`],
  ['transferred', () => 'heir/totals'],
])('a %s repository keeps its cases and its track record', async (_, nameFor) => {
  const repo = app.repository({ script });
  await repo.redRun();
  await app.settle();
  const [pull] = repo.pullRequests;
  await repo.rename(nameFor(repo));
  await repo.review(pull.number, { state: 'changes_requested', body: 'Add a test.' });
  await app.settle();
  expect(repo.readFile(pull.head.sha, 'sum.test.js')).toBe('test\n');
  expect(repo.repairs[1].task.rerun.runId).toBe(repo.repairs[0].trace.runId);

  await repo.merge(pull.number);
  await app.settle();
  const { summaries } = await openRunIndex(app.state.redis).since(0);
  const records = pullsOf(summaries.filter(({ repositoryId }) => repositoryId === repo.state.id));
  expect(records).toMatchObject([{ number: pull.number, fate: 'merged', dollars: 0.5 }]);
});

test('a queued run follows its repository, and not the name that another one has taken', async () => {
  const repo = app.repository();
  const { repair } = app.state.queues;
  await repair.pause();
  await repo.labelledIssue();
  await until(async () => (await repair.getPrioritizedCount()) === 1);
  await repo.rename(`${repo.state.owner}/totals`);
  const namesake = app.github.createRepository('other/sums', { files: { 'a.txt': '' }, private: false });
  await namesake.rename(repo.name);
  await repair.resume();
  await app.settle();
  expect([repo.pullRequests.length, namesake.pullRequests.length]).toEqual([1, 0]);
});
