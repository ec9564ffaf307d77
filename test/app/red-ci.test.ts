import { describe, expect, test } from 'vitest';
import { said, startApp, testLog, until, workflowFile } from './support/app.ts';
import { untilAborted } from './support/fake-pipeline.ts';

const app = await startApp();
const NETWORK_LOG = `##[group]Run npm ci\nnpm ci\n##[endgroup]\nnpm error code ECONNRESET\nnpm error network read ECONNRESET\n##[error]Process completed with exit code 1.\n`;

function reruns(repo) {
  return repo.requests().filter((request) => request.path.endsWith('/rerun-failed-jobs'));
}

async function topicPull(repo) {
  await repo.push({ branch: 'topic', files: { 'topic.js': '' } });
  return repo.openPullRequest({ head: 'topic' });
}

describe('a red run', () => {
  test('is repaired on its own branch, whoever pushed it, from the last green commit', async () => {
    const repo = app.repository();
    const green = await repo.push({ branch: 'release/2.x', files: { 'a.js': '' } });
    await repo.runWorkflow({ branch: 'release/2.x', jobs: [{ name: 'test', conclusion: 'success' }] });
    const red = await repo.push({ branch: 'release/2.x', files: { 'b.js': '' }, by: 'renovate[bot]' });
    await repo.redRun({ branch: 'release/2.x', by: 'renovate[bot]' });
    await app.settle();

    expect(repo.repairs).toHaveLength(1);
    expect(repo.repairs[0].task).toMatchObject({
      commit: red,
      goodCommit: green,
      requested: false,
      check: { kind: 'workflow', path: '.github/workflows/ci.yml', job: 'test', event: 'push' },
      triage: { kind: 'test', failingTests: ['adds'] },
    });
    expect(repo.pullRequests).toMatchObject([{ base: { ref: 'release/2.x' } }]);
    expect(repo.state.commitComments).toMatchObject([{ sha: red, body: expect.stringContaining('Opened #') }]);

    await repo.push({ branch: 'release/2.x', files: { 'c.js': '' } });
    await repo.redRun({ branch: 'release/2.x' });
    await app.settle();
    expect([repo.repairs.length, repo.state.commitComments.length]).toEqual([1, 1]);
  });

  test('with 120 failed jobs gives one repair for each cause, from a Linux job', async () => {
    const repo = app.repository({ script: () => ({ outcome: 'not_fixed' }) });
    const legs = Array.from({ length: 120 }, (_, leg) => ({
      name: `test (${leg < 5 ? 'windows' : 'ubuntu'}, ${leg})`,
      log: testLog(),
    }));
    await repo.redRun({
      jobs: [...legs, { name: 'all green', log: 'exit 1' }, { name: 'other', log: testLog('parses') }],
    });
    await app.settle();
    expect(repo.repairs.map(({ task }) => task.check.job).sort()).toEqual(['other', 'test (ubuntu, 5)']);
  });

  test('has its cause found in the middle of a log that is streamed', async () => {
    const repo = app.repository({ script: () => ({ outcome: 'not_fixed' }) });
    const noise = Array(40).fill('compiling one more module of the project\n'.repeat(1000));
    const [start, rest] = testLog('buried').split('TAP version 13\n');
    const [failure, end] = rest.split('# fail 1\n');
    await repo.redRun({ jobs: [{ name: 'test', log: () => [start, ...noise, failure, ...noise, end] }] });
    await app.settle();
    expect(repo.repairs[0].task.triage.failingTests).toEqual(['buried']);
  });

  test('whose log has expired is replayed all the same', async () => {
    const repo = app.repository({ script: () => ({ outcome: 'not_fixed' }) });
    await repo.redRun({ jobs: [{ name: 'test', log: null }] });
    await app.settle();
    expect(repo.repairs[0].task).toMatchObject({ check: { job: 'test' }, triage: undefined });
  });

  test('that is flaky is rerun once, and gets no pull request', async () => {
    const repo = app.repository({ script: () => ({ outcome: 'flaky' }), files: workflowFile({ a: {}, b: {}, c: {} }) });
    const run = await repo.redRun({
      jobs: [
        { name: 'a', log: testLog('one') },
        { name: 'b', log: testLog('two') },
      ],
    });
    await app.settle();
    await repo.redRun({
      rerunOf: run,
      jobs: [
        { name: 'a', log: testLog('one') },
        { name: 'c', log: testLog('three') },
      ],
    });
    await app.settle();
    expect([repo.repairs.length, reruns(repo).length, repo.pullRequests.length]).toEqual([3, 1, 0]);
  });

  test('is not rerun for an outage of the model', async () => {
    const repo = app.repository({ script: () => ({ outcome: 'infrastructure' }) });
    await repo.redRun();
    await app.settle();
    expect([repo.repairs.length, reruns(repo).length]).toEqual([1, 0]);
  });

  test('is cancelled by a newer push, and one that arrives after the push is dropped', async () => {
    const repo = app.repository({ script: untilAborted });
    const old = repo.head();
    await repo.redRun();
    await until(() => repo.repairs.length === 1);
    await repo.push({ files: { 'a.js': '' } });
    await repo.redRun({ sha: old, jobs: [{ name: 'late', log: testLog('late') }] });
    await app.settle();
    expect(repo.repairs).toHaveLength(1);
    expect(repo.state.commitComments).toMatchObject([{ body: expect.stringContaining('A newer commit was pushed') }]);
  });

  test('on a branch that stays red gets the model three times, even unpriced, and then only on request, at its latest commit', async () => {
    const repo = app.repository({ script: () => ({ outcome: 'not_fixed', dollars: 0 }) });
    for (const push of [1, 2, 3, 4]) {
      await repo.push({ files: { 'a.js': `${push}` } });
      await repo.redRun();
      await app.settle();
    }
    expect(repo.repairs).toHaveLength(3);

    await repo.pressButton(
      repo.state.checkRuns.find((check) => check.app === 'agent-fix'),
      'rerun',
    );
    await app.settle();
    expect(repo.repairs[3].task).toMatchObject({ commit: repo.head(), requested: true });
  });

  test('starts nothing where the repository has turned the trigger off', async () => {
    const repo = app.repository({ config: '\ufefftriggers:\r\n  actions: false\r\n  issues: false\r\n' });
    await repo.redRun();
    const issue = await repo.labelledIssue();
    await app.settle();
    expect([repo.repairs, said(issue), repo.state.commitComments]).toEqual([[], [], []]);
  });
});

describe("a pull request's red run", () => {
  test.each([
    ['verified', (pull) => pull.head.sha],
    ['refused', (pull) => pull.mergeCommit],
  ])(
    'is reproduced on the merge commit; when the fix is %s on the head, the parent follows',
    async (verdict, parentOf) => {
      const repo = app.repository({ verdictOf: () => verdict });
      const start = repo.head();
      await repo.push({ files: { 'newer.js': '' } });
      await repo.push({ branch: 'topic', from: start, files: { 'topic.js': '' } });
      const pull = await repo.openPullRequest({ head: 'topic' });
      await repo.redRun({ pullRequest: pull.number });
      await app.settle();

      expect(repo.repairs[0].task.commit).toBe(pull.mergeCommit);
      expect(repo.proofs[0].task.commit).toBe(pull.head.sha);
      const fix = repo.pullRequests[1];
      expect(fix.base.ref).toBe('topic');
      expect(repo.git('rev-parse', `${fix.head.sha}^`)).toBe(parentOf(pull));
      expect(said(pull)).toEqual([expect.stringContaining(`Opened #${fix.number}`)]);
    },
  );

  test('that fails on its base too is repaired there, once', async () => {
    const repo = app.repository();
    const pull = await topicPull(repo);
    await repo.redRun();
    await repo.redRun({ pullRequest: pull.number });
    await app.settle();
    expect(repo.repairs.map(({ task }) => task.commit)).toEqual([repo.head()]);
    expect(said(pull)).toEqual([expect.stringContaining('fails in the same way on `main`')]);
  });

  test('from a fork runs only when a maintainer asks, and gives a patch', async () => {
    const repo = app.repository();
    await repo.fork('visitor').push({ branch: 'main', files: { 'idea.js': '' } });
    const pull = await repo.openPullRequest({ head: 'visitor:main', by: 'visitor' });
    await repo.redRun({ pullRequest: pull.number });
    await repo.comment(pull.number, '/agent-fix', { by: 'visitor' });
    await app.settle();
    expect(repo.repairs).toEqual([]);

    await repo.comment(pull.number, '/agent-fix mind the sign');
    await app.settle();
    expect([repo.repairs[0].task.guidance, repo.repairs[0].task.issue]).toEqual(['mind the sign', undefined]);
    expect(repo.repairs[0].task).toMatchObject({ trusted: false, commit: pull.mergeCommit, check: { job: 'test' } });
    expect(repo.pullRequests).toHaveLength(1);
    expect(said(pull)).toEqual([expect.stringMatching(/cannot push to a fork.*```diff.*\+export const sum/s)]);
  });
});

describe('another CI system', () => {
  test("starts a repair from a check run's output or a status, but not from a coverage report", async () => {
    const repo = app.repository({ script: () => ({ outcome: 'not_fixed' }) });
    const sha = repo.head();
    await repo.addCheckRun({
      name: 'buildkite',
      sha,
      conclusion: 'failure',
      output: { text: 'not ok 1 - adds\n# fail 1' },
    });
    await app.settle();
    await repo.addStatus({ context: 'ci/circleci: test', sha, state: 'failure', description: 'Your tests failed' });
    await repo.addStatus({ context: 'codecov/patch', sha, state: 'failure', description: '50% of diff hit' });
    await app.settle();
    expect(repo.repairs.map(({ task }) => task.check.kind)).toEqual(['detect', 'detect']);
    expect(repo.repairs[0].task.triage.failingTests).toEqual(['adds']);
  });

  test('that wants a signature is explained once, and nothing is edited', async () => {
    const repo = app.repository();
    const pull = await topicPull(repo);
    await repo.addCheckRun({ name: 'DCO', sha: pull.head.sha, conclusion: 'action_required' });
    await app.settle();
    expect(said(pull)[0]).toContain('`DCO` is red');
    await repo.addStatus({ context: 'license/cla', sha: pull.head.sha, state: 'failure' });
    await app.settle();
    expect(repo.repairs).toEqual([]);
    expect(said(pull)).toEqual([expect.stringContaining("waits for a person's signature")]);
  });
});

describe('red CI on our own pull request', () => {
  test('is followed up on the same pull request, up to the bound', async () => {
    const script = () => ({ files: { 'sum.js': `try ${repo.repairs.length}\n` } });
    const repo = app.repository({ script, config: 'pullRequests:\n  followUps: 1\n' });
    await repo.labelledIssue();
    await app.settle();
    const [pull] = repo.pullRequests;
    for (const name of ['lints', 'formats']) {
      await repo.redRun({ pullRequest: pull.number, jobs: [{ name, log: testLog(name) }] });
      await repo.redRun({
        branch: pull.head.ref,
        sha: repo.repairs.length === 1 ? pull.head.sha : repo.head(),
        jobs: [{ name, log: testLog(name) }],
      });
      await app.settle();
    }
    expect([repo.repairs.length, repo.pullRequests.length]).toEqual([2, 1]);
    expect(repo.repairs[1].task.triage.excerpt).toContain('not ok 1 - lints');
    expect(repo.readFile(pull.head.sha, 'sum.js')).toBe('try 2\n');
    expect(said(pull).at(-1)).toContain('still red after 1 follow-up');
  });

  test('stops when the second attempt gives the same tree, and only reruns a network fault', async () => {
    const script = ({ task }) => (task.triage?.kind === 'infrastructure' ? { outcome: 'infrastructure' } : {});
    const repo = app.repository({ script, files: workflowFile({ test: {} }) });
    await repo.labelledIssue();
    await app.settle();
    const [pull] = repo.pullRequests;
    const { sha } = pull.head;
    await repo.redRun({ pullRequest: pull.number, jobs: [{ name: 'test', log: NETWORK_LOG }] });
    await app.settle();
    expect([repo.repairs.length, reruns(repo).length]).toEqual([2, 1]);

    await repo.redRun({ pullRequest: pull.number });
    await app.settle();
    expect(pull.head.sha).toBe(sha);
    expect(said(pull).at(-1)).toContain('Nothing changed');
  });
});
