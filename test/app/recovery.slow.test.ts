import { utimes } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { startHeartbeat } from '../../src/queue/heartbeat.ts';
import { MAX_ATTEMPTS } from '../../src/queue/queues.ts';
import { ModelError } from '../../worker/agent/models/model.ts';
import { closeAbandonedRuns, expireOldData } from '../../worker/jobs/housekeeping.ts';
import { recoverDeliveries } from '../../worker/jobs/missed-deliveries.ts';
import { said, startApp, until } from './support/app.ts';
import { untilAborted } from './support/fake-pipeline.ts';

const app = await startApp({
  env: {
    AGENT_FIX_CONCURRENCY: '1',
    AGENT_FIX_MAX_DAILY_DOLLARS_PER_REPOSITORY: '6',
    AGENT_FIX_MAX_DAILY_DOLLARS_PER_INSTALLATION: '8',
  },
});
const { github } = app;
const DAY_MS = 86_400_000;

async function expectOneFix(repo) {
  const issue = await repo.labelledIssue();
  await app.settle();
  expect(repo.pullRequests).toHaveLength(1);
  expect(said(issue)).toEqual([expect.stringContaining('Opened #')]);
  expect(repo.git('rev-list', '--count', 'main..agent-fix/issue-1')).toBe('1');
}

function runIdsOf(repo) {
  return repo.repairs.map(({ trace }) => trace.runId);
}

describe('one pull request and one comment come out of', () => {
  test('tokens that expire during the run', async () => {
    const repo = app.repository({ script: () => github.advanceClock(61 * 60_000) });
    await expectOneFix(repo);
    expect(repo.requests().some((request) => request.status === 401)).toBe(true);
  });

  test('a 502 after each kind of write has succeeded', async () => {
    const repo = app.repository();
    const writes = [/POST .*\/comments$/, /POST .*\/check-runs$/, /POST .*\/pulls$/, /POST .*git-receive-pack$/];
    for (const write of writes) github.fail(write, { when: 'after' });
    await expectOneFix(repo);
    expect(repo.requests().filter((request) => request.status === 502)).toHaveLength(writes.length);
    expect([repo.repairs.length, repo.state.checkRuns.length]).toEqual([1, 1]);
  });

  test('a rate limit, which uses up no attempt', async () => {
    const repo = app.repository();
    github.rateLimit(/POST .*\/pulls$/, { kind: 'primary', seconds: 3600 });
    const issue = await repo.labelledIssue();
    await until(async () => (await app.state.queues.repair.getDelayedCount()) === 1);
    expect(repo.requests().at(-1).status).toBe(403);
    github.advanceClock(61 * 60_000);
    await app.settle();
    expect([repo.pullRequests.length, said(issue)]).toEqual([1, [expect.stringContaining('Opened #')]]);
    expect(await app.state.queues.repair.getJob(runIdsOf(repo)[0])).toMatchObject({
      attemptsStarted: 2,
      attemptsMade: 1,
    });
  });

  test('a model outage and a full disk, in the same run', async () => {
    const faults = [
      new ModelError('unavailable', 'Down'),
      Object.assign(new Error('no space left'), { code: 'ENOSPC' }),
    ];
    const repo = app.repository({ script: () => (faults.length > 0 ? Promise.reject(faults.pop()) : {}) });
    await expectOneFix(repo);
    expect(runIdsOf(repo)).toEqual(Array(3).fill(runIdsOf(repo)[0]));
  });

  test('a GitHub that serves only tokens, the repository, roles, git, comments and new pull requests', async () => {
    const served =
      /access_tokens$|\/sums\d+$|permission$|\.git\/|^POST .*(issues\/\d+\/comments|pulls)$|^PATCH .*comments/;
    const isOptional = ({ method, path }) => !served.test(`${method} ${path}`);
    const restore = github.fail(isOptional, { status: 404, times: Infinity });
    const red = app.repository();
    await red.redRun();
    await expectOneFix(app.repository()).finally(restore);
    expect(red.repairs[0].task.check).toEqual({ kind: 'detect' });
    expect(red.pullRequests).toHaveLength(1);
  });

  test("an outage of GitHub that outlasts a run's attempts, before the label is read", async () => {
    github.fail(/GET .*\/permission$/, { status: 409, times: MAX_ATTEMPTS + 1 });
    await expectOneFix(app.repository());
  });

  test('a worker that is stopped during the run', async () => {
    const repo = app.repository({ script: (input) => (repo.repairs.length === 1 ? untilAborted(input) : {}) });
    const fixed = expectOneFix(repo);
    await until(() => repo.repairs.length === 1);
    await app.stopWorkers();
    app.startWorkers();
    await fixed;
    expect(new Set(runIdsOf(repo)).size).toBe(1);
  });

  test('a delivery that GitHub could not make for two days', async () => {
    const repo = app.repository();
    const { webhookUrl } = github.app;
    github.app.webhookUrl = null;
    await repo.labelledIssue();
    const { guid } = github.deliveries.at(-1);
    async function scanAfter(minutes) {
      github.advanceClock(minutes * 60_000);
      startHeartbeat(app.state.redis)();
      await app.state.redis.del('agent-fix:scanning-deliveries');
      await recoverDeliveries(app.context, github.now());
      await github.settled();
      return github.deliveries.filter((delivery) => delivery.guid === guid).length - 1;
    }
    const asked = [];
    for (const minutes of [0, 5, 5, 5, 60, 60, 60, 60, 2 * 24 * 60]) asked.push(await scanAfter(minutes));
    expect(asked).toEqual([1, 2, 2, 3, 4, 5, 5, 6, 7]);
    github.app.webhookUrl = webhookUrl;
    expect([await scanAfter(120), await scanAfter(120)]).toEqual([8, 8]);
    await app.settle();
    expect(repo.pullRequests).toHaveLength(1);
  });
});

test('a fault that lasts ends in a clear message with the patch, and no secret in comment or log', async () => {
  const repo = app.repository();
  const token = github.tokenFor(repo);
  const restore = github.fail(/POST .*\/pulls$/, { message: `Broken for ${token}`, times: Infinity });
  const issue = await repo.labelledIssue();
  await app.settle().finally(restore);
  expect(repo.requests().filter((request) => request.status === 502)).toHaveLength(MAX_ATTEMPTS);
  expect(repo.repairs).toHaveLength(1);
  expect(said(issue)).toEqual([
    expect.stringMatching(/could not finish.*Broken for.*\+export const sum.*Spent \$0.25/s),
  ]);
  expect(said(issue)[0] + app.logged.join('')).not.toMatch(/ghs_|PRIVATE KEY/);
  const lines = app.logged.map((line) => JSON.parse(line)).filter(({ runId }) => runId === runIdsOf(repo)[0]);
  expect(lines.map(({ msg }) => msg)).toEqual(expect.arrayContaining(['Run admitted', 'A job failed', 'Run finished']));
});

test('housekeeping closes the status of a run whose job is gone, and expires old runs and clones', async () => {
  const repo = app.repository({ script: untilAborted });
  const issue = await repo.labelledIssue();
  await until(() => repo.repairs.length === 1);
  await app.stopWorkers();
  const [{ trace, repository }] = repo.repairs;
  await app.state.queues.repair.remove(trace.runId);
  await closeAbandonedRuns(app.context, Date.now() + DAY_MS);
  app.startWorkers();
  expect(said(issue)).toEqual([expect.stringContaining('could not finish')]);
  expect(repo.state.checkRuns).toMatchObject([{ status: 'completed' }]);

  await expireOldData(app.context, Date.now() + 29 * DAY_MS);
  expect(await app.context.services.store.list()).toContain(trace.runId);
  await utimes(repository.gitDir, new Date(), new Date());
  await expireOldData(app.context, Date.now() + 31 * DAY_MS);
  expect(await app.context.services.store.list()).toEqual([]);
  await expect(utimes(repository.gitDir, new Date(), new Date())).rejects.toThrow('ENOENT');
});

test("spending caps narrow a run's limit and then stop runs, across a restart", async () => {
  const script = (_, { limits }) => ({ outcome: 'not_fixed', dollars: limits.dollars });
  const [first, second] = [app.repository({ script, owner: 'spender' }), app.repository({ script, owner: 'spender' })];
  const issues = [];
  for (const repo of [first, first, first, second]) {
    issues.push(await repo.labelledIssue());
    await app.settle();
    await app.stopWorkers();
    app.startWorkers();
  }
  expect([first, second].map((repo) => repo.repairs.map(({ limits }) => limits.dollars))).toEqual([[5, 1], [2]]);
  expect(said(issues[2])[0]).toContain('spending cap is reached');
});

test("a person's request goes first, and a busy installation does not starve a quiet one", async () => {
  const order = [];
  const script = ({ task }) =>
    order.push(`${task.repository.split('/')[0]} ${task.requested}`) && { outcome: 'not_fixed' };
  const [busy, quiet, automatic] = ['busy', 'quiet', 'automatic'].map((owner) => app.repository({ script, owner }));
  const { repair } = app.state.queues;
  await repair.pause();
  const triggers = [automatic.redRun, busy.labelledIssue, busy.labelledIssue, busy.labelledIssue, quiet.labelledIssue];
  for (const [index, trigger] of triggers.entries()) {
    await trigger();
    await until(async () => (await repair.getPrioritizedCount()) === index + 1);
  }
  await repair.resume();
  await app.settle();
  expect(order).toEqual(['busy true', 'quiet true', 'busy true', 'busy true', 'automatic false']);

  const metrics = await (await fetch(`${app.url}/metrics`)).text();
  expect(metrics).toMatch(/agent_fix_runs_total\{ending="not_fixed"\} [1-9]/);
  expect(metrics).toContain('agent_fix_jobs{queue="repair",state="waiting"} 0');
});
