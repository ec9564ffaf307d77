import { describe, expect, test } from 'vitest';
import { commitFiles, git, makeProject } from '../support/folders.ts';
import { FILES, said, startApp, until } from './support/app.ts';
import { FIX } from './support/fake-pipeline.ts';

const app = await startApp();
const BRANCH = 'agent-fix/issue-1';

async function repaired(options) {
  const repo = app.repository(options);
  const issue = await repo.labelledIssue();
  await app.settle();
  return { repo, issue, pull: repo.pullRequests[0] };
}

function provenTree(repo) {
  return repo.repairs.at(-1).trace.events.at(-1).result.tree;
}

describe('a rerun', () => {
  test("reads the review threads and adds a commit, changing nothing of a maintainer's", async () => {
    const { repo, pull } = await repaired();
    const theirs = await repo.push({ branch: BRANCH, files: { 'NOTES.md': 'Mine\n' } });
    await repo.edit(pull.number, { title: 'My title', body: `Above\r\n${pull.body}\r\nBelow` });
    await repo.review(pull.number, {
      state: 'commented',
      comments: [{ path: 'sum.js', line: 1, body: 'Name it add' }],
    });
    await repo.replyInThread(pull.number, pull.reviewComments[0].id, 'Add my miner', { by: 'stranger' });
    repo.script = () => ({ files: { 'sum.test.js': 'test\n' } });
    await repo.review(pull.number, { state: 'changes_requested', body: 'Address the feedback' });
    await app.settle();

    const [first, second] = repo.repairs;
    expect(second.task).toMatchObject({ commit: first.task.commit, rerun: { runId: first.trace.runId } });
    expect(second.task.rerun.patch).toContain('+Mine');
    expect(second.task.rerun.guidance).toMatch(/Address the feedback.*on sum.js:1:\nName it add/s);
    expect(second.task.rerun.guidance).not.toContain('miner');
    expect(repo.pullRequests).toHaveLength(1);
    expect(repo.git('rev-parse', `${BRANCH}^`, `${BRANCH}^{tree}`)).toBe(`${theirs}\n${provenTree(repo)}`);
    expect(pull.title).toBe('My title');
    expect(pull.body).toMatch(new RegExp(`^Above\r\n<!--.*${second.trace.runId}.*-->\r\nBelow$`, 's'));
    expect(pull.body).not.toContain(first.trace.runId);
  });

  test('is heard in a review thread, even while the first run is still being closed', async () => {
    const repo = app.repository({ script: ({ task }) => (task.rerun ? { files: { 'sum.test.js': 'test\n' } } : {}) });
    app.github.hook(new RegExp(`PATCH .*${repo.name}/check-runs`), async () => {
      const comments = [{ path: 'sum.js', line: 1, body: '/agent-fix rerun' }];
      await repo.review(repo.pullRequests[0].number, { state: 'commented', comments });
      const admissions = () => app.logged.filter((line) => line.includes(`"${repo.name}","caseId"`));
      await until(() => admissions().length === 2);
    });
    await repo.labelledIssue();
    await app.settle();
    expect(repo.git('rev-list', '--count', `main..${BRANCH}`)).toBe('2');
  });

  test('keeps a commit pushed during the run, and proves the tree that results', async () => {
    const { repo, pull } = await repaired();
    let theirs;
    repo.script = async () => {
      theirs = await repo.push({ branch: BRANCH, files: { 'NOTES.md': 'Mine\n' } });
      return { files: { 'sum.test.js': 'test\n' } };
    };
    await repo.comment(pull.number, '/agent-fix rerun add a test');
    await app.settle();
    expect(repo.git('rev-parse', `${BRANCH}^`)).toBe(theirs);
    const [{ repository, task, patch }] = repo.proofs;
    expect(await repository.applyPatch(task.commit, patch)).toEqual({
      tree: repo.git('rev-parse', `${BRANCH}^{tree}`),
    });
    expect(repo.git('ls-tree', '--name-only', BRANCH)).toBe('NOTES.md\nREADME.md\nsum.js\nsum.test.js');
  });

  test('gives way, with its patch in the comment, to a commit that conflicts just as it pushes', async () => {
    const { repo, pull } = await repaired();
    let theirs;
    repo.script = () => ({ files: { 'sum.js': 'ours\n' } });
    app.github.hook(new RegExp(`${repo.name}.git/git-receive-pack`), async () => {
      theirs = await repo.push({ branch: BRANCH, files: { 'sum.js': 'theirs\n' } });
    });
    await repo.comment(pull.number, '/agent-fix rerun shorter');
    await app.settle();
    expect(repo.head(BRANCH)).toBe(theirs);
    expect(said(pull)).toEqual([expect.stringMatching(/branch moved during the run.*\+ours/s)]);
  });
});

describe('the commit', () => {
  function oddPatch() {
    const { folder, commit } = makeProject({ ...FILES, 'run.sh': 'old\n' });
    git(folder, 'mv', 'README.md', 'LIESMICH ü.md');
    commitFiles(folder, {
      'cöpy 日本.js': FILES['sum.js'],
      'run.sh': 'new\n',
      'logo.bin': Buffer.from([0, 255, 1]),
      ...FIX,
    });
    git(folder, 'update-index', '--chmod=+x', 'run.sh');
    return git(folder, 'diff', '--cached', '--binary', '--find-copies-harder', commit);
  }

  test.each([
    ['git', []],
    ["GitHub's signing", [{ type: 'required_signatures' }]],
  ])('has the proven tree through %s, with a copy, a rename, an executable and odd names', async (_, rules) => {
    const { repo, pull } = await repaired({
      rules,
      files: { 'run.sh': 'old\n' },
      script: () => ({ patch: oddPatch() }),
    });
    expect(repo.git('rev-parse', `${pull.head.sha}^{tree}`)).toBe(provenTree(repo));
    expect(repo.git('ls-tree', pull.head.sha, 'run.sh')).toMatch(/^100755/);
    expect(repo.state.signedCommits.has(pull.head.sha)).toBe(rules.length > 0);
  });

  test("is signed off in the App's name where the repository asks", async () => {
    const { repo } = await repaired({ config: 'pullRequests:\n  signOff: true\n' });
    expect(repo.git('log', '-1', '--format=%(trailers:key=Signed-off-by)', BRANCH)).toMatch(/: agent-fix\[bot\] </);
  });

  test('is not pushed when its tree is not the one that was proven', async () => {
    const { repo, issue } = await repaired({ script: () => ({ tree: 'a'.repeat(40) }) });
    expect([repo.head(BRANCH), repo.pullRequests]).toEqual([null, []]);
    expect(said(issue)[0]).toContain('does not give the tree that was proven');
  });

  test('is posted as a diff, and no push is tried, when it changes a workflow', async () => {
    const { repo, issue } = await repaired({ script: () => ({ files: { '.github/workflows/ci.yml': 'on: push\n' } }) });
    expect(repo.requests().filter((request) => request.path.includes('receive-pack'))).toEqual([]);
    expect(said(issue)[0]).toMatch(/changes a workflow file.*\+on: push/s);
  });

  test('is posted as a diff, with the reason and no retry, when a rule that we cannot read turns the push down', async () => {
    const restore = app.github.fail(/\/rules\/|\/branches\/main$/, { status: 404, times: Infinity });
    const { repo, issue } = await repaired({ rules: [{ type: 'required_signatures' }] }).finally(restore);
    expect(said(issue)).toEqual([expect.stringMatching(/refused the push.*verified signatures.*\+export const sum/s)]);
    expect(await app.state.queues.repair.getJob(repo.repairs[0].trace.runId)).toMatchObject({ attemptsStarted: 1 });
  });

  test('is posted as a diff when the App has lost the right to push', async () => {
    const isPush = ({ query }) => query.service === 'git-receive-pack';
    const restore = app.github.fail(isPush, { status: 403, times: Infinity });
    const { issue } = await repaired().finally(restore);
    expect(said(issue)).toEqual([expect.stringMatching(/refused the push.*403.*\+export const sum/s)]);
  });

  test.each([
    ['agent-fix[bot]', BRANCH],
    ['maintainer', `${BRANCH}-v2`],
  ])('finds its branch left by %s, and lands on %s', async (by, branch) => {
    const repo = app.repository();
    await repo.push({ branch: BRANCH, files: { 'left.js': '' }, by });
    await repo.labelledIssue();
    await app.settle();
    expect(repo.pullRequests).toMatchObject([{ head: { ref: branch } }]);
    expect(repo.git('rev-parse', `${branch}^{tree}`)).toBe(provenTree(repo));
    expect(repo.readFile(BRANCH, 'left.js')).toBe(by === 'maintainer' ? '' : null);
  });
});

test.each([true, false])('a verdict of review opens a draft where drafts exist: %s', async (allowsDrafts) => {
  const { pull } = await repaired({ allowsDrafts, script: () => ({ verdict: 'review' }) });
  expect(pull.draft).toBe(allowsDrafts);
});

test('a dry run only comments', async () => {
  const { repo, issue } = await repaired({ config: 'dryRun: true\n' });
  const writes = repo.requests().filter((request) => request.writes);
  expect(writes.filter((request) => !request.path.includes('/comments'))).toEqual([]);
  expect(said(issue)).toEqual([expect.stringMatching(/dry run.*\+export const sum/s)]);
});

test('a ruleset that forbids our branch is found before anything is spent', async () => {
  const { repo, issue } = await repaired({ rules: [{ type: 'creation' }] });
  expect(repo.repairs).toEqual([]);
  expect(said(issue)[0]).toContain('A ruleset forbids');
});

test('an archived repository, which takes no comment either, costs nothing and is named in the log', async () => {
  const { repo, pull } = await repaired();
  repo.state.archived = true;
  await repo.labelledIssue();
  await repo.comment(pull.number, '/agent-fix rerun');
  await app.settle();
  expect(repo.repairs).toHaveLength(1);
  const lines = app.logged.filter((line) => line.includes(`"${repo.name}"`));
  expect(lines.filter((line) => /as it is archived.*refused the status comment/.test(line))).toHaveLength(2);
});

test('the cap on open pull requests keeps the patch of a run that it catches, and then starts none', async () => {
  const waiting = [];
  async function script({ task }) {
    await new Promise((resolve) => waiting.push(resolve) === 2 && waiting.map((go) => go()));
    return { files: { 'sum.js': task.issue } };
  }
  const repo = app.repository({ script, config: 'pullRequests:\n  maxOpen: 1\n' });
  const issues = [await repo.labelledIssue({ title: 'One' }), await repo.labelledIssue({ title: 'Two' })];
  await app.settle();
  expect(repo.pullRequests).toHaveLength(1);
  expect(issues.flatMap(said).join()).toMatch(/allows 1 open pull request.*The patch is kept/s);

  const third = await repo.labelledIssue();
  await app.settle();
  expect(repo.repairs).toHaveLength(2);
  expect(said(third)[0]).toContain('Not started');
});

test('status calls CI pending, never green, while it awaits approval', async () => {
  const { repo, pull } = await repaired();
  await repo.runWorkflow({ pullRequest: pull.number, jobs: [{ name: 'lint', conclusion: 'success' }] });
  await repo.runWorkflow({ pullRequest: pull.number, jobs: [], conclusion: 'action_required' });
  await repo.comment(pull.number, '/agent-fix status');
  await app.settle();
  expect(said(pull)).toEqual([expect.stringContaining('pending: it awaits approval')]);
});

test("/agent-fix verify proves anyone's pull request against its fork point, and writes no code", async () => {
  const repo = app.repository({ verdictOf: () => 'refused' });
  const forkPoint = repo.head();
  await repo.fork('visitor').push({ branch: 'idea', files: FIX });
  await repo.push({ files: { 'newer.js': '' } });
  const pull = await repo.openPullRequest({ head: 'visitor:idea', by: 'visitor' });
  await repo.comment(pull.number, '/agent-fix verify');
  await app.settle();

  expect(repo.proofs).toMatchObject([{ task: { commit: forkPoint, trusted: false } }]);
  expect(repo.proofs[0].patch.match(/^diff .*/gm)).toEqual(['diff --git a/sum.js b/sum.js']);
  expect(said(pull)).toEqual([expect.stringContaining('The proof says refused')]);
  expect(repo.state.checkRuns).toMatchObject([{ sha: pull.head.sha, conclusion: 'failure' }]);
  expect(repo.repairs).toEqual([]);
});
