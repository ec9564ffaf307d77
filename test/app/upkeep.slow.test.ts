import { describe, expect, test } from 'vitest';
import { said, startApp } from './support/app.ts';
import { FIX } from './support/fake-pipeline.ts';

const app = await startApp();
const CLASH = { 'sum.js': 'export const sum = (x, y) => x - y;\n' };
const RESOLVED = { 'sum.js': 'export const sum = (x, y) => x + y;\n' };

async function after(action) {
  const result = await action;
  await app.settle();
  return result;
}

async function fixedIssue(options) {
  const repo = app.repository(options);
  const issue = await repo.labelledIssue({ by: 'visitor', labels: [] });
  await after(repo.label(issue.number, 'agent-fix'));
  return { repo, issue, ours: repo.pullRequests[0] };
}

/** A bot's red pull request, and what became of it. */
async function fixedUpdate(options) {
  const repo = app.repository(options);
  const bump = (version) =>
    repo.push({ branch: 'bump', from: 'main', files: { 'deps.txt': version }, by: 'dependabot[bot]' });
  await bump('2.0');
  const theirs = await repo.openPullRequest({ head: 'bump', by: 'dependabot[bot]' });
  const goRed = () => after(repo.redRun({ branch: 'bump' }));
  await goRed();
  return { repo, theirs, ours: repo.pullRequests[1], bump, goRed };
}

describe('when the target branch moves', () => {
  test("a conflict is resolved in a merge commit that keeps people's commits", async () => {
    const { repo, ours } = await fixedIssue();
    const theirs = await repo.push({ branch: ours.head.ref, files: { 'NOTES.md': 'Mine\n' } });
    await repo.comment(1, 'Add my miner', { by: 'visitor' });
    repo.script = () => ({ files: RESOLVED });
    const base = await after(repo.push({ files: CLASH }));

    const { task } = repo.repairs[1];
    expect(task).toMatchObject({ commit: base, revision: { conflicts: ['sum.js'] } });
    expect(task.earlierFix.patch).toBeUndefined();
    expect(task.issue).not.toContain('miner');
    expect(task.rerun.patch).toMatch(/<<<<<<< .*a \+ b.*x - y/s);
    expect(repo.git('log', '-1', '--format=%P %s', ours.head.sha)).toBe(
      `${theirs} ${base} Merge branch 'main' into ${ours.head.ref}`,
    );
    expect(repo.readFile(ours.mergeCommit, 'NOTES.md')).toBe('Mine\n');
  });

  test('a conflict that was not resolved is paid for once, until a person asks', async () => {
    const { repo, ours } = await fixedIssue();
    repo.script = ({ task }) => (task.requested ? { files: RESOLVED } : { outcome: 'not_fixed' });
    await after(repo.push({ files: CLASH }));
    await after(repo.push({ files: { 'more.js': '' } }));
    expect([repo.repairs.length, ours.mergeCommit]).toEqual([2, null]);
    expect(said(ours)[0]).toContain('could not be brought up to date');
    await after(repo.comment(ours.number, '/agent-fix rerun Resolve the clash.'));
    expect(ours.mergeCommit).not.toBeNull();
  });

  test('during the first run, nothing is called verified until the conflict is resolved', async () => {
    const script = async ({ task }) => (task.revision ? { files: RESOLVED } : void (await repo.push({ files: CLASH })));
    const repo = app.repository({ script });
    const issue = await after(repo.labelledIssue());
    expect(said(issue)[0]).toContain('its target branch has moved');
    expect(repo.pullRequests[0].mergeCommit).not.toBeNull();
  });

  test('a pull request that is only behind is left alone, until an update is asked for', async () => {
    const { repo, ours } = await fixedIssue();
    const base = await after(repo.push({ files: { 'more.js': '' } }));
    expect(repo.repairs).toHaveLength(1);
    await after(repo.comment(ours.number, '/agent-fix update'));
    expect(repo.repairs[1].task.earlierFix.patch).toContain('a + b');
    expect(repo.git('rev-parse', `${ours.head.sha}^2`)).toBe(base);
  });

  test("by a bot's forced push, the fix is carried over without the commit that was dropped", async () => {
    const { repo, ours, bump, goRed } = await fixedUpdate();
    const rewritten = await after(bump('2.1'));
    await goRed();
    expect(repo.repairs).toHaveLength(2);
    const { task } = repo.repairs[1];
    expect(task.earlierFix.runId).toBe(repo.repairs[0].trace.runId);
    expect(task.earlierFix.patch.match(/^diff .*/gm)).toEqual(['diff --git a/sum.js b/sum.js']);
    expect(repo.git('log', '-1', '--format=%P', ours.head.sha)).toBe(rewritten);

    const theirs = await repo.push({ branch: ours.head.ref, files: { 'NOTES.md': 'Mine\n' } });
    const again = await after(bump('2.2'));
    expect(repo.git('log', '-1', '--format=%P', ours.head.sha)).toBe(`${theirs} ${again}`);
    expect(repo.readFile(ours.head.sha, 'deps.txt')).toBe('2.2');
  });
});

describe('our pull request is closed with a word', () => {
  test('when its target has the change, and stays open once a person reopens it', async () => {
    const { repo, ours } = await fixedIssue();
    await after(repo.push({ files: FIX }));
    expect([ours.state, said(ours)]).toEqual(['closed', [expect.stringContaining('has this change already')]]);
    await after(repo.reopen(ours.number));
    expect(ours.state).toBe('open');
  });

  test('when its issue is closed', async () => {
    const { repo, issue, ours } = await fixedIssue();
    await after(repo.close(issue.number));
    expect([ours.state, said(ours)]).toEqual(['closed', [expect.stringContaining(`#${issue.number} was closed`)]]);
  });

  test('when the failed job passes on a later commit, which is not taken for a no', async () => {
    const { repo, ours, goRed } = await fixedUpdate();
    const pass = (name) => after(repo.runWorkflow({ branch: 'bump', jobs: [{ name, conclusion: 'success' }] }));
    await pass('test');
    await repo.push({ branch: 'bump', files: { 'other-fix.js': '' } });
    await pass('lint');
    expect(ours.state).toBe('open');
    await pass('test');
    expect([ours.state, said(ours)]).toEqual(['closed', [expect.stringContaining('now passes')]]);

    await repo.push({ branch: 'bump', files: { 'other-fix.js': null } });
    await goRed();
    expect(repo.pullRequests.at(-1)).toMatchObject({ state: 'open', head: { ref: `${ours.head.ref}-v2` } });
  });

  test('when an update finds the failure gone', async () => {
    const { repo, ours, bump } = await fixedUpdate();
    repo.script = () => ({ outcome: 'not_reproduced' });
    await after(bump('2.1'));
    expect([ours.state, said(ours).join()]).toEqual(['closed', expect.stringContaining('without this fix')]);
  });

  test('when its target branch is gone', async () => {
    const { repo, ours } = await fixedUpdate();
    await after(repo.deleteBranch('bump'));
    expect([ours.state, said(ours)]).toEqual(['closed', [expect.stringContaining('`bump`, is gone')]]);
  });
});

describe('applying a fix', () => {
  test('by the button puts the proven commit on the red branch, and the fix is tried first after a forced push', async () => {
    const { repo, ours, bump, goRed } = await fixedUpdate();
    const check = repo.state.checkRuns.find(({ name }) => name === 'agent-fix');
    await after(repo.pressButton(check, 'apply', { by: 'visitor' }));
    expect(ours.state).toBe('open');
    await after(repo.pressButton(check, 'apply'));
    expect([repo.head('bump'), ours.state]).toEqual([ours.head.sha, 'closed']);

    await bump('2.1');
    await goRed();
    expect(repo.repairs[1].task.earlierFix.patch).toContain('a + b');
  });

  test('by the command is refused for a commit that was not proven, and on a branch that has moved', async () => {
    const { repo, theirs, ours } = await fixedUpdate();
    const apply = async () => {
      await after(repo.comment(theirs.number, '/agent-fix apply'));
      return said(theirs).at(-1);
    };
    await repo.push({ branch: ours.head.ref, files: { 'NOTES.md': 'Mine\n' } });
    expect(await apply()).toContain('changes that were not proven');
    const moved = await repo.push({ branch: 'bump', files: { 'more.js': '' } });
    expect(await apply()).toContain('has moved');
    expect(repo.head('bump')).toBe(moved);

    await after(repo.comment(ours.number, '/agent-fix update'));
    expect(await apply()).toContain('is now on `bump`');
    expect(repo.head('bump')).toBe(ours.head.sha);
  });

  test('does not ask for an update that a person has made already', async () => {
    const { repo, theirs, ours } = await fixedUpdate();
    const moved = await repo.push({ branch: 'bump', files: { 'more.js': '' } });
    const merged = repo.git(
      'commit-tree',
      repo.git('merge-tree', '--write-tree', ours.head.sha, moved),
      '-p',
      ours.head.sha,
      '-p',
      moved,
      '-m',
      'Merge',
    );
    repo.git('update-ref', `refs/heads/${ours.head.ref}`, merged);
    await repo.push({ branch: ours.head.ref, files: { 'NOTES.md': 'Mine\n' } });
    await after(repo.comment(theirs.number, '/agent-fix apply'));
    expect(said(theirs).at(-1)).toContain('changes that were not proven');
  });

  test('always, where the repository chooses that, but not on our own red commit or on the default branch', async () => {
    const script = ({ task }) => ({ files: { 'sum.js': task.commit } });
    const { repo, theirs, goRed } = await fixedUpdate({ script, config: 'pullRequests:\n  apply: verified\n' });
    expect(repo.pullRequests).toHaveLength(1);
    expect(repo.git('rev-parse', 'bump^{tree}')).toBe(repo.repairs[0].trace.events.at(-1).result.tree);
    expect(said(theirs)).toEqual([expect.stringMatching(/verified and applied.*The report of/s)]);

    await goRed();
    await after(repo.redRun());
    expect(repo.pullRequests.slice(1).map(({ base }) => base.ref)).toEqual(['bump', 'main']);
  });
});
