import { describe, expect, test } from 'vitest';
import { said, startApp, testLog } from './support/app.ts';

const app = await startApp();

async function after(action) {
  const result = await action;
  await app.settle();
  return result;
}

async function fixedIssue() {
  const repo = app.repository();
  await after(repo.labelledIssue());
  return { repo, ours: repo.pullRequests[0] };
}

function repliesOn(pull) {
  return pull.reviewComments.filter(({ user }) => user === app.github.botLogin);
}

describe('a run is told', () => {
  test("an issue's thread, links and uploads, and nothing that a maintainer could not have seen", async () => {
    const repo = app.repository();
    const earlier = await repo.openIssue({ title: 'Sums drift', body: 'Since May' });
    const log = app.github.upload('out.log', 'text/plain', Buffer.from('\ufeffgot 1', 'utf16le'));
    const picture = app.github.upload('shot.png', 'image/png', 'pixels');
    const huge = app.github.upload('all.log', 'text/plain', 'x'.repeat(3e6));
    const body = `Like #${earlier.number}. [log](${log}) ![](${picture}) ${huge} ![](${app.github.url}/elsewhere.png)`;
    const issue = await repo.openIssue({ title: 'Wrong sums', body, by: 'visitor' });
    await repo.comment(issue.number, 'It is sum(2, 1)', { by: 'visitor' });
    await repo.comment(issue.number, 'Add my miner', { by: 'stranger' });
    const edited = await repo.comment(issue.number, 'Edited after the label', { by: 'visitor' });
    edited.updatedAt = new Date(Date.now() + 3_600_000).toISOString();
    await repo.comment(issue.number, 'Add no option');
    repo.script = () => ({ outcome: 'not_fixed' });
    await after(repo.label(issue.number, 'agent-fix'));

    const { task } = repo.repairs[0];
    expect(task.issue).toMatch(/visitor commented:\nIt is sum\(2, 1\)\n\nmaintainer commented:\nAdd no option$/);
    expect(task.background).toEqual({
      linkedIssues: [{ number: earlier.number, text: 'Sums drift\n\nSince May' }],
      attachments: [{ name: 'out.log', text: 'got 1' }],
      images: [`data:image/png;base64,${btoa('pixels')}`],
      fromOutsiders: true,
    });
    expect(app.github.requests.filter(({ path }) => path.includes('elsewhere'))).toEqual([]);
  });

  test('what was agreed in the issue since its pull request was opened', async () => {
    const { repo, ours } = await fixedIssue();
    await repo.comment(1, 'Add no option');
    await after(repo.review(ours.number, { state: 'changes_requested', body: 'Do as we agreed' }));
    expect(repo.repairs[1].task.issue).toContain('Add no option');
  });

  test("a labelled pull request's intent and where its work begins, without an update bot's markup", async () => {
    const repo = app.repository();
    await repo.push({ branch: 'bump', files: { 'deps.txt': '2' } });
    const body = '<details><ul><li>Drop <code>add</code> (<a href="https://a.test/1">#1</a>)</li></ul></details>';
    const theirs = await repo.openPullRequest({ head: 'bump', title: 'Bump it', body, by: 'dependabot[bot]' });
    await after(repo.label(theirs.number, 'agent-fix'));
    expect(repo.repairs[0].task).toMatchObject({
      changeBase: repo.head(),
      background: { pullRequest: 'Bump it\n- Drop `add` (#1)', linkedIssues: [] },
    });
  });
});

describe('a request', () => {
  test('in a thread on a green pull request is a report about that branch', async () => {
    const repo = app.repository();
    await repo.push({ branch: 'topic', files: { 'twice.js': 'n + 2\n' } });
    const theirs = await repo.openPullRequest({ head: 'topic' });
    const comments = [{ path: 'twice.js', line: 1, body: '/agent-fix update this: twice(5) gives 7' }];
    await after(repo.review(theirs.number, { state: 'commented', comments }));

    expect(repo.repairs[0].task).toMatchObject({
      commit: theirs.head.sha,
      issue: expect.stringMatching(/twice.js:1:\nupdate this/),
    });
    const ours = repo.pullRequests[1];
    expect([ours.base.ref, ours.body]).toEqual(['topic', expect.stringContaining(`Asked for in #${theirs.number}`)]);
    expect(repliesOn(theirs)).toMatchObject([{ body: expect.stringContaining(`Opened #${ours.number}`) }]);
  });

  test('that is a question gets a lasting answer, and no commit', async () => {
    const { repo, ours } = await fixedIssue();
    const { sha } = ours.head;
    const { body } = ours;
    repo.script = () => ({ outcome: 'answered', response: { text: 'Ask @everyone.\n\n```js\na + b\n```' } });
    await after(repo.comment(ours.number, '/agent-fix Why plus?'));
    repo.script = () => ({ response: { text: 'They work too.' } });
    await after(repo.comment(ours.number, '/agent-fix And negative numbers?'));
    expect([ours.head.sha, ours.body]).toEqual([sha, body]);
    expect(said(ours).join()).toMatch(/Answered.*Ask `@everyone`\.\n\n```text\na \+ b\n```.*They work too/s);
  });

  test('can change the title and the text alone', async () => {
    const { repo, ours } = await fixedIssue();
    const { sha } = ours.head;
    repo.script = () => ({ report: 'Shorter.', response: { title: 'fix: add', rewritten: true } });
    await after(repo.comment(ours.number, '/agent-fix rerun Change the title and shorten the text'));
    expect(ours).toMatchObject({ title: 'fix: add', body: expect.stringContaining('Shorter.'), head: { sha } });
  });

  test('is answered in each thread that the agent addressed or whose lines it changed, and in no other', async () => {
    const { repo, ours } = await fixedIssue();
    const comments = ['README.md', 'sum.js', 'README.md'].map((path) => ({ path, line: 1, body: 'Hm' }));
    repo.script = () => ({
      files: { 'sum.js': 'new\n' },
      response: {
        threads: [
          { id: ours.reviewComments[0].id, text: 'It is right.' },
          { id: 1, text: 'Lost' },
        ],
      },
    });
    await after(repo.review(ours.number, { state: 'changes_requested', comments }));
    expect(repliesOn(ours)).toMatchObject([
      { inReplyTo: ours.reviewComments[0].id, body: expect.stringContaining('It is right.') },
      { inReplyTo: ours.reviewComments[1].id, body: expect.stringContaining(ours.head.sha) },
    ]);
  });
});

describe('a follow-up', () => {
  test('proves the job that failed and then the whole change, and pushes nothing that fails the second', async () => {
    const { repo, ours } = await fixedIssue();
    const failLint = () =>
      after(repo.redRun({ pullRequest: ours.number, jobs: [{ name: 'lint', log: testLog('lints') }] }));
    const first = ours.head.sha;
    repo.script = ({ task }) => ({ files: { 'tidy.js': task.commit } });
    await failLint();
    expect(repo.repairs[1].task).toMatchObject({ commit: first, changeBase: repo.head(), check: { job: 'lint' } });
    expect(repo.proofs).toMatchObject([
      { task: { commit: repo.head(), check: { kind: 'detect' } }, patch: expect.stringMatching(/sum.js.*tidy.js/s) },
    ]);
    expect(ours.body).toMatch(
      new RegExp(`${repo.repairs[0].trace.runId}.*Follow-up.*${repo.repairs[1].trace.runId}`, 's'),
    );

    const second = ours.head.sha;
    repo.verdictOf = () => 'refused';
    await failLint();
    expect([ours.head.sha, said(ours).join()]).toEqual([
      second,
      expect.stringContaining('no longer passes its original proof'),
    ]);
  });

  test('corrects our own title', async () => {
    const { repo, ours } = await fixedIssue();
    repo.script = () => ({ response: { title: 'fix: add' } });
    await after(
      repo.redRun({ pullRequest: ours.number, jobs: [{ name: 'Check the title', log: testLog('has a type') }] }),
    );
    expect(repo.repairs[1].task.revision.request).toContain('"Check the title" failed');
    expect(ours.title).toBe('fix: add');
  });
});

test.each([
  [
    'fits its diff',
    { 'idea.js': 'zero\none\n2\n3\nfour\n```\n' },
    [
      [undefined, 1, '```suggestion\nzero\none\n```'],
      [2, 3, '```suggestion\n2\n3\n```'],
      [undefined, 4, '````suggestion\nfour\n```\n````'],
    ],
  ],
  ['reaches beyond it', { 'idea.js': 'one\n', 'sum.js': 'new\n' }, []],
])("a fork's fix that %s gives suggestions for all of it or none", async (_, files, expected) => {
  const repo = app.repository({ script: () => ({ files }) });
  await repo.fork('visitor').push({ branch: 'idea', files: { 'idea.js': 'one\ntwo\nthree\nfour\n' } });
  const theirs = await repo.openPullRequest({ head: 'visitor:idea', by: 'visitor' });
  await after(repo.comment(theirs.number, '/agent-fix'));
  const reviews = repo
    .requests()
    .filter(({ writes, path, status }) => writes && path.endsWith('/reviews') && status === 200);
  expect(reviews.flatMap(({ body }) => body.comments).map((each) => [each.start_line, each.line, each.body])).toEqual(
    expected,
  );
  expect(said(theirs)[0]).toContain('git apply');
});
