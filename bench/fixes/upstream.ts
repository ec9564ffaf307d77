// Puts real upstream fixes through the proof, each against its own base, which is taken to have been green in CI.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { openPublicRepositories, readGitEnv } from '../../cli/settings/git.ts';
import { readLimits } from '../../cli/settings/limits.ts';
import { openDriver } from '../../cli/settings/sandbox.ts';
import { removeTree } from '../../sandbox/bubblewrap/folder-layers.ts';
import { DEFAULT_CONFIG } from '../../src/domain/config.ts';
import { messageOf } from '../../src/domain/errors.ts';
import type { Proof } from '../../src/domain/proof.ts';
import type { Task } from '../../src/domain/task.ts';
import { runGit } from '../../worker/code/git/run-git.ts';
import { verifyPatch } from '../../worker/pipeline/verify.ts';
import { type BugCase, readCases } from '../repair/cases.ts';
import { cutHistory, findClone } from '../repair/checkout.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { repos: { type: 'string', default: '.' }, only: { type: 'string', default: '' } },
});
const root = mkdtempSync(path.join(tmpdir(), 'agent-fix-bench-'));
const services = { driver: await openDriver(), limits: readLimits(), repositories: openPublicRepositories() };

async function verifyUpstream({ id, repo, baseCommit: commit, command }: BugCase, fixCommit: string): Promise<Proof> {
  const clone = findClone(values.repos, repo);
  const repository = await cutHistory(clone, commit, path.join(root, `${id}.git`));
  const patch = await runGit(['diff-tree', '-p', '--binary', commit, fixCommit], clone, { env: readGitEnv() });
  const asOf = (await runGit(['show', '-s', '--format=%cI', fixCommit], clone, { env: readGitEnv() })).toString();
  const check: Task['check'] = command ? { kind: 'command', command } : { kind: 'detect' };
  const task: Task = {
    repository: repo,
    commit,
    goodCommit: commit,
    trusted: true,
    requested: true,
    check,
    asOf: new Date(asOf.trim()).toISOString(),
  };
  return verifyPatch({ task, repository, config: DEFAULT_CONFIG, patch }, services);
}

const counts = { verified: 0, review: 0, refused: 0, error: 0 };
try {
  for (const bug of (await Promise.all(positionals.map(readCases))).flat()) {
    if (!('tests' in bug && 'commit' in bug.tests) || !new RegExp(values.only).test(bug.id)) continue;
    const { verdict, reasons } = await verifyUpstream(bug, bug.tests.commit).catch((error: unknown) => ({
      verdict: 'error' as const,
      reasons: [messageOf(error)],
    }));
    counts[verdict] += 1;
    console.log(`${bug.id}: ${verdict}. ${reasons.join(' ')}`);
  }
} finally {
  await removeTree(root);
}
console.log(
  Object.entries(counts)
    .map(([verdict, count]) => `${verdict} ${count}`)
    .join(', '),
);
