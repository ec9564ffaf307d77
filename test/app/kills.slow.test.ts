import { fork } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, expect, test } from 'vitest';
import { said, startApp } from './support/app.ts';

const app = await startApp({ worker: false, env: { AGENT_FIX_LOCK_SECONDS: '600' } });
const started = [];
afterAll(() => started.map((child) => child.kill('SIGKILL')));

function load() {
  started.push(fork(new URL('support/worker-process.ts', import.meta.url), { execArgv: ['--import', 'tsx'] }));
  return started.at(-1);
}

/** Leaves Redis as it is once a dead worker's locks have run out, so that the test depends on no clock. */
async function expireLocks() {
  const { redis, queues } = app.state;
  for (const queue of Object.values(queues)) {
    for (const { id } of await queue.getActive()) {
      await redis
        .multi()
        .del(queue.toKey(`${id}:lock`), queue.toKey('stalled-check'))
        .sadd(queue.toKey('stalled'), id)
        .exec();
    }
  }
}

test('a worker killed after each GitHub write in turn still gives one pull request, commit, comment and check run a run', async () => {
  const repo = app.repository();
  let worker = load();
  let repairs = 0;
  const begin = () => worker.on('message', () => repairs++).send(app.env);

  // The write takes effect, and its worker dies before it hears so.
  let killedAt = new Set();
  const kindOf = ({ method, path, body }) =>
    `${method} ${path.split('/').findLast((part) => !/^\d+$/.test(part))} ${body?.status ?? ''}`.trim();
  async function kill(request) {
    killedAt.add(kindOf(request));
    worker.kill('SIGKILL');
    await once(worker, 'exit');
    worker = load();
    await expireLocks();
    begin();
  }
  app.github.hook((request) => request.writes && !killedAt.has(kindOf(request)), kill, {
    when: 'after',
    times: Infinity,
  });
  begin();

  const issue = await repo.labelledIssue();
  await app.settle();
  const writes = [
    'POST comments',
    'POST check-runs in_progress',
    'POST git-receive-pack',
    'POST pulls',
    'PATCH comments',
    'PATCH check-runs completed',
  ];
  expect([...killedAt]).toEqual(expect.arrayContaining(writes));
  expect(repo.pullRequests).toHaveLength(1);
  expect(said(issue)).toEqual([expect.stringContaining('Opened #')]);

  // A rerun adds three writes that must not be repeated: the reaction, the second commit and the new body.
  const [pull] = repo.pullRequests;
  killedAt = new Set([...killedAt].filter((kind) => kind !== 'POST git-receive-pack'));
  await repo.comment(pull.number, '/agent-fix rerun add a test');
  await app.settle();
  expect([...killedAt]).toEqual(expect.arrayContaining(['POST reactions', 'POST git-receive-pack', 'PATCH pulls']));
  expect(said(pull)).toEqual([expect.stringContaining('Added a commit to #')]);
  expect(repo.git('rev-list', '--count', `main..${pull.head.ref}`)).toBe('2');
  expect(repo.state.checkRuns.map((check) => check.status)).toEqual(['completed', 'completed']);
  expect([repo.pullRequests.length, repairs]).toEqual([1, 2]);
});
