import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { migrateState } from '../../src/queue/migration.ts';
import { readSavedCredentials } from '../../src/setup/saved-credentials.ts';
import { said, startApp } from './support/app.ts';
import { FIX } from './support/fake-pipeline.ts';
import { fixedHistory } from './support/fixed-history.ts';

const FIXTURES = 'test/fixtures/release-0.1.0';
const stored = JSON.parse(readFileSync(`${FIXTURES}/redis.json`, 'utf8'));
const app = await startApp({ worker: false, env: { AGENT_FIX_KEEP_DAYS: '36500' } });
const { redis } = app.state;

async function restoreRedis() {
  for (const [key, { string, hash, set, list, zset }] of Object.entries(stored)) {
    if (string) await redis.set(key, string);
    if (hash) await redis.hset(key, hash);
    if (set) await redis.sadd(key, set);
    if (list) await redis.rpush(key, list);
    // They are listed as member and score, and added as score and member.
    if (zset) await redis.zadd(key, ...zset.toReversed());
  }
}

/** GitHub as that release left it. None of this is delivered. */
async function restoreGitHub(caseId) {
  const { webhookUrl } = app.github.app;
  app.github.app.webhookUrl = null;
  const script = ({ task }) => ({ files: { [`${task.issue?.split('\n')[0] ?? 'revised'}.js`]: '' } });
  const repo = app.repository({ owner: 'acme', importFrom: fixedHistory(), script });
  const [branch, by] = [`agent-fix/${caseId}`, app.github.botLogin];
  await repo.push({ branch, by, files: FIX });
  await repo.openPullRequest({ head: branch, by });
  for (const title of ['Under way', 'Queued', 'Only delivered']) await repo.labelledIssue({ title });
  app.github.app.webhookUrl = webhookUrl;
  return repo;
}

test("release 0.1.0's jobs and records go on, even for a repository that was renamed meanwhile", async () => {
  const caseKey = Object.keys(stored).find((key) => /:case:.*:ci-/.test(key));
  const spentKey = Object.keys(stored).find((key) => /:spent:.*:repository:/.test(key));
  const repo = await restoreGitHub(caseKey.split(':').at(-1));
  await repo.rename('acme/totals');
  await restoreRedis();
  const byId = (key) => key.replace('acme/sums0', repo.state.id);

  await Promise.all([1, 2].map(() => migrateState(app.state, app.context.app.findRepository)));
  expect(await redis.keys('*acme/*')).toEqual([]);
  for (const key of [caseKey, spentKey]) expect(await redis.hgetall(byId(key))).toEqual(stored[key].hash);
  expect(await redis.hgetall('agent-fix:track-record:fates')).toEqual({ [`${repo.state.id}#1`]: 'opened' });
  expect(await app.state.runs.list(repo.state.installation.id, repo.state.id)).toHaveLength(2);

  app.startWorkers();
  await repo.review(1, { state: 'changes_requested', body: 'Add a test.' });
  await app.settle();
  for (const issue of repo.state.issues.slice(1, 4)) expect(said(issue)).toEqual([expect.stringContaining('Opened #')]);
  const revision = repo.repairs.find(({ task }) => task.rerun).task;
  expect(revision.rerun.runId).toBe(JSON.parse(stored[caseKey].hash.lastRunId));
  expect(repo.readFile(repo.pullRequests[0].head.sha, 'revised.js')).toBe('');
  expect(repo.repairs.map(({ task }) => task.repositoryId)).toEqual(Array(4).fill(repo.state.id));
});

test('records of a repository that GitHub no longer shows are left as they are', async () => {
  await redis.hset('agent-fix:case:gone/sums:issue-1', { version: 1 });
  await migrateState(app.state, app.context.app.findRepository);
  expect(await redis.keys('*gone/*')).toHaveLength(1);
});

test("release 0.1.0's saved credentials open", async () => {
  const saved = { appId: 7, privateKey: 'made-up key', webhookSecret: 'made-up secret' };
  expect(await readSavedCredentials(FIXTURES)).toMatchObject(saved);
});
