import { existsSync } from 'node:fs';
import path from 'node:path';
import { readGitEnv } from '../../cli/settings/git.ts';
import { UsageError } from '../../src/domain/errors.ts';
import { fetchCommit, fetchRefspecs } from '../../worker/code/git/fetch.ts';
import { openRepository } from '../../worker/code/git/open.ts';
import type { Repository } from '../../worker/code/git/repository.ts';
import { nullIfRefused, runGit } from '../../worker/code/git/run-git.ts';
import type { BugCase } from './cases.ts';

const FIXED_IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'agent-fix'],
    [`GIT_${role}_EMAIL`, 'agent-fix@example.com'],
    [`GIT_${role}_DATE`, '2020-01-01T00:00:00Z'],
  ]),
);

export function findClone(folder: string, repo: string): string {
  const spellings = [repo, repo.replace('/', '__'), repo.replace('/', '+'), path.basename(repo)];
  const clone = spellings
    .flatMap((name) => [path.join(name, 'repo'), name, `${name}.git`])
    .map((name) => path.resolve(folder, name))
    .find((candidate) => ['.git', 'HEAD'].some((marker) => existsSync(path.join(candidate, marker))));
  if (clone) return clone;
  throw new UsageError(`${folder} has no clone of ${repo}.`, `Clone it into ${path.join(folder, repo)}.`);
}

function askClone(clone: string, args: readonly string[]): Promise<Buffer> {
  return runGit(args, clone, { env: readGitEnv() });
}

/** A repository with `commit`, its ancestors and their tags, and no trace of what came later. */
export async function cutHistory(clone: string, commit: string, gitDir: string): Promise<Repository> {
  const repository = await openRepository(gitDir, { env: readGitEnv() });
  await fetchCommit(repository, { url: clone }, commit);
  const tags = String(await askClone(clone, ['tag', '--merged', commit]))
    .split('\n')
    .filter(Boolean);
  if (tags.length > 0)
    await fetchRefspecs(
      repository,
      { url: clone },
      tags.map((tag) => `+refs/tags/${tag}:refs/tags/${tag}`),
    );
  return repository;
}

/** The upstream tests as `{ path: bytes }`, with null for a file that the fix deleted. */
export async function upstreamTests(
  { tests, hiddenFiles, baseCommit, id }: BugCase,
  clone: string,
  repository: Repository,
): Promise<Record<string, Buffer | null>> {
  if ('files' in tests) {
    const read = (file: string): Promise<Buffer> => askClone(clone, ['show', `${tests.commit}:${file}`]);
    return Object.fromEntries(
      await Promise.all([...tests.files, ...hiddenFiles].map(async (file) => [file, await read(file)])),
    );
  }
  const applied = await repository.applyPatch(baseCommit, tests.patch);
  if ('error' in applied)
    throw new UsageError(`The tests of ${id} do not apply: ${applied.error}`, 'Check its base_commit.');
  const files = (await repository.changes(baseCommit, applied.tree)).flatMap((change) =>
    [change.path, change.oldPath ?? []].flat(),
  );
  return Object.fromEntries(
    await Promise.all(
      files.map(async (file) => [file, await repository.git(['show', `${applied.tree}:${file}`]).catch(nullIfRefused)]),
    ),
  );
}

/** The same files give the same commit, so that an interrupted case can be resumed. */
export async function commitOnto(
  repository: Repository,
  parent: string | null,
  files: Record<string, Buffer | null>,
): Promise<string> {
  if (parent && Object.keys(files).length === 0) return parent;
  const tree = await repository.withFiles(
    parent ?? String(await repository.git(['mktree'], { stdin: '' })).trim(),
    files,
  );
  const commit = String(
    await repository.git(['commit-tree', tree, ...(parent ? ['-p', parent] : []), '-m', 'Add tests'], {
      env: FIXED_IDENTITY,
    }),
  ).trim();
  await repository.git(['update-ref', `refs/commits/${commit}`, commit]);
  return commit;
}

/** The base with the upstream fix. Only the grader may ask for it, once the agent has ended. */
export async function upstreamFix(
  { fix, baseCommit }: BugCase,
  clone: string,
  repository: Repository,
): Promise<string | null> {
  if (!fix) return null;
  const patch =
    'patch' in fix ? fix.patch : await askClone(clone, ['diff-tree', '-p', '--binary', baseCommit, fix.commit]);
  const applied = await repository.applyPatch(baseCommit, patch);
  return 'tree' in applied ? applied.tree : null;
}
