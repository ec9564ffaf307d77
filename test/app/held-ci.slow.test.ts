import { describe, expect, test } from 'vitest';
import { codeBlock } from '../../src/domain/markdown.ts';
import { NO_USAGE } from '../../src/domain/usage.ts';
import { openRepository } from '../../worker/code/git/open.ts';
import { privilegedCiStartedBy } from '../../worker/jobs/workflows/started.ts';
import { said, startApp, workflowFile } from './support/app.ts';

const app = await startApp();
const SECRET = { env: { KEY: `\${{ secrets.KEY }}` } };
const files = workflowFile({ test: SECRET });

function branches(repo) {
  return repo.git('for-each-ref', '--format=%(refname:short)', 'refs/heads').split('\n');
}

test("a stranger's issue is pushed only when a maintainer releases it, with nothing that could skip CI", async () => {
  const steered = { title: 'Add [skip  ci]', report: codeBlock('[CI skip] [no ci]\n\n\nskip-checks: true') };
  const repo = app.repository({ files, script: () => steered });
  const issue = await repo.openIssue({ title: 'sum subtracts', by: 'visitor' });
  await repo.label(issue.number, 'agent-fix');
  await app.settle();
  expect(said(issue)).toEqual([expect.stringMatching(/has secrets .* \(`.*ci.yml`\).*\+export const sum/s)]);
  await repo.comment(issue.number, '/agent-fix apply', { by: 'visitor' });
  await app.settle();
  expect(branches(repo)).toEqual(['main']);

  app.github.fail(/POST .*\/pulls$/, { when: 'after' });
  await repo.comment(issue.number, '/agent-fix apply');
  await app.settle();
  const [pull] = repo.pullRequests;
  expect([repo.repairs.length, repo.pullRequests.length, said(issue)]).toEqual([
    1,
    1,
    [expect.stringContaining('is pending')],
  ]);
  expect([pull.title, pull.body, repo.git('log', pull.head.sha)].join()).not.toMatch(
    /\[(skip ci|ci skip|no ci)]|skip-checks/i,
  );
  expect(repo.state.checkRuns[0].actions.map(({ identifier }) => identifier)).toEqual(['rerun']);
});

test("a revision is held too, and a superseded run's button releases nothing", async () => {
  const repo = app.repository({ files, script: () => ({ files: { 'sum.js': `try ${repo.repairs.length}\n` } }) });
  const issue = await repo.openIssue({ title: 'sum subtracts', by: 'visitor' });
  for (const command of ['/agent-fix', '/agent-fix rerun']) {
    await repo.comment(issue.number, command);
    await app.settle();
  }
  const [superseded, latest] = repo.state.checkRuns;
  await repo.pressButton(superseded, 'release');
  await app.settle();
  expect(branches(repo)).toEqual(['main']);
  await repo.pressButton(latest, 'release');
  await app.settle();

  const [pull] = repo.pullRequests;
  await repo.review(pull.number, { state: 'changes_requested', body: 'Once more.' });
  await app.settle();
  expect(repo.readFile(pull.head.sha, 'sum.js')).toBe('try 2\n');
  await repo.comment(pull.number, '/agent-fix apply');
  await app.settle();
  expect(repo.readFile(pull.head.sha, 'sum.js')).toBe('try 3\n');
});

test('a question about a held fix does not cost that fix', async () => {
  const repo = app.repository({ files });
  const issue = await repo.openIssue({ title: 'sum subtracts', by: 'visitor' });
  await repo.label(issue.number, 'agent-fix');
  await app.settle();
  repo.script = () => ({ outcome: 'answered' });
  await repo.comment(issue.number, '/agent-fix Why this change?');
  await app.settle();
  await repo.pressButton(repo.state.checkRuns[0], 'release');
  await app.settle();
  expect([repo.repairs.length, repo.pullRequests.length]).toEqual([2, 1]);
});

test.each([
  ["a maintainer's issue", files, 'maintainer'],
  ['CI without secrets', workflowFile({ test: {} }), 'visitor'],
])('nothing is held for %s', async (_, files, by) => {
  const repo = app.repository({ files });
  await repo.label((await repo.openIssue({ title: 'sum subtracts', by })).number, 'agent-fix');
  await app.settle();
  expect(repo.pullRequests).toHaveLength(1);
});

test("a bot's issue is held, as it may quote anyone", async () => {
  const repo = app.repository({ files });
  await repo.label((await repo.openIssue({ title: 'sum subtracts', by: 'tracker[bot]' })).number, 'agent-fix');
  await app.settle();
  expect([repo.repairs.length, branches(repo)]).toEqual([1, ['main']]);
});

test.each([
  ["a model's fix", 'renovate', true, {}],
  ['a fix without a model', 'renovate', false, { usage: NO_USAGE }],
  ['a fix without a model', 'dependabot', true, { usage: NO_USAGE }],
])("%s on %s's branch is held: %s", async (_, bot, held, result) => {
  const repo = app.repository({ files, script: () => result });
  const update = { branch: `${bot}/npm/a-2`, by: `${bot}[bot]` };
  await repo.push({ ...update, files: { 'a.js': '' } });
  await repo.redRun(update);
  await app.settle();
  expect(repo.pullRequests).toHaveLength(held ? 0 : 1);
  expect(repo.state.checkRuns.at(-1).actions).toMatchObject([{ identifier: held ? 'release' : 'apply' }, {}]);
});

test("a fix is not applied at once where the red branch's own pull request runs with secrets", async () => {
  const intoMain = workflowFile({ test: SECRET }, { on: { pull_request: { branches: ['main'] } } });
  const repo = app.repository({ files: intoMain, config: 'pullRequests:\n  apply: verified\n' });
  const update = { branch: 'bump', by: 'renovate[bot]' };
  const red = await repo.push({ ...update, files: { 'a.js': '' } });
  await repo.openPullRequest({ head: 'bump', by: update.by });
  await repo.redRun(update);
  await app.settle();
  expect([repo.head('bump'), repo.pullRequests.map(({ base }) => base.ref)]).toEqual([red, ['main', 'bump']]);
});

describe('the privileged CI that a push starts', () => {
  test('follows triggers, branch filters, calls and chains', async () => {
    const secret = (name, on, job = SECRET) => workflowFile({ job }, { name, on });
    const repo = app.github.createRepository('started/sums', {
      files: {
        ...workflowFile({ test: {} }),
        ...secret('main-only', { push: { branches: ['main'] } }),
        ...secret('tags', { push: { tags: ['v*'] } }),
        ...secret('nightly', { schedule: [{ cron: '0 0 * * *' }] }),
        ...secret('other-base', { pull_request: { branches: ['next'] } }),
        ...secret('after-nightly', { workflow_run: { workflows: ['nightly'] } }),
        ...secret('called', 'workflow_call', { environment: 'staging' }),
        ...secret('yes-after', { workflow_run: { workflows: ['ci'] } }),
        ...secret('yes-caller', 'push', { uses: './.github/workflows/called.yml' }),
        ...secret('yes-cloud', 'pull_request', { permissions: { 'id-token': 'write' } }),
        ...secret('yes-create', 'create'),
        ...secret('yes-runner', 'push', { 'runs-on': ['linux', 'gpu'] }),
        ...secret('yes-target', { pull_request_target: { paths: ['docs/**'] } }),
        '.circleci/config.yml': '',
      },
    });
    const head = async () => repo.head();
    const clone = { repository: await openRepository(repo.state.git.folder), fetch: head, defaultCommit: head };
    const started = await privilegedCiStartedBy(clone, {
      branch: 'agent-fix/issue-1',
      base: 'main',
      parent: repo.head(),
    });
    const workflows = ['after', 'caller', 'cloud', 'create', 'runner', 'target'].map(
      (name) => `.github/workflows/yes-${name}.yml`,
    );
    expect(started.sort()).toEqual(['.circleci/config.yml', ...workflows]);
  });
});

test("a command on a fork's pull request does not run a commit that was pushed after it", async () => {
  const repo = app.repository();
  const fork = repo.fork('visitor');
  await fork.push({ branch: 'idea', files: { 'a.js': 'read\n' } });
  const pull = await repo.openPullRequest({ head: 'visitor:idea', by: 'visitor' });
  await app.stopWorkers();
  await repo.comment(pull.number, '/agent-fix verify');
  await repo.review(pull.number, { state: 'commented', body: '/agent-fix' });
  const unread = await fork.push({ branch: 'idea', files: { 'a.js': 'unread\n' } });
  app.startWorkers();
  await app.settle();
  expect([repo.proofs, repo.repairs]).toEqual([[], []]);
  expect(said(pull)).toEqual(Array(2).fill(expect.stringContaining(unread)));

  await repo.comment(pull.number, '/agent-fix verify');
  await app.settle();
  expect(repo.proofs).toMatchObject([{ patch: expect.stringContaining('+unread') }]);
});
