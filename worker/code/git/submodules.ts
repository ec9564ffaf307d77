import type { Repository } from './repository.ts';
import { nullIfRefused } from './run-git.ts';
import { listTree, resolveRevision, SUBMODULE_MODE } from './trees.ts';

/** A submodule's commits are kept in its parent's repository. */
export interface Submodule {
  path: string;
  commit: string;
  /** As `.gitmodules` spells it. */
  url: string | undefined;
}

const MAX_DEPTH = 5;

export async function hasCommit(repository: Repository, commit: string): Promise<boolean> {
  return (await resolveRevision(repository, commit, 'commit').catch(nullIfRefused)) !== null;
}

/** The submodules that a commit or tree declares itself. */
export async function listSubmodules(repository: Repository, revision: string): Promise<Submodule[]> {
  const links = (await listTree(repository, revision)).filter((entry) => entry.mode === SUBMODULE_MODE);
  if (links.length === 0) return [];
  const args = ['config', '-z', '--no-includes', '--blob', `${revision}:.gitmodules`, '--list'];
  const declared = await repository.git(args).catch(nullIfRefused);
  if (!declared) return [];
  const settings = declared
    .toString()
    .split('\0')
    .map((setting) => setting.split('\n'));
  return links.map(({ path, id }) => {
    const pathKey = settings.find(([key, value]) => key?.endsWith('.path') && value === path)?.[0];
    const url = settings.find(([key]) => key === pathKey?.replace(/path$/, 'url'))?.[1];
    return { path, commit: id, url };
  });
}

/** Submodules at every depth, parents first, with whether each was fetched. */
export async function walkSubmodules(
  repository: Repository,
  revision: string,
  depth = 0,
): Promise<(Submodule & { present: boolean })[]> {
  const found = [];
  for (const submodule of depth < MAX_DEPTH ? await listSubmodules(repository, revision) : []) {
    const present = await hasCommit(repository, submodule.commit);
    const inner = present ? await walkSubmodules(repository, submodule.commit, depth + 1) : [];
    found.push({ ...submodule, present }, ...inner.map((one) => ({ ...one, path: `${submodule.path}/${one.path}` })));
  }
  return found;
}
