import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { applyPatch } from './apply-patch.ts';
import { diffTrees, listChanges } from './diff.ts';
import { remembering } from './remember.ts';
import type { Repository } from './repository.ts';
import { nullIfRefused, runGit } from './run-git.ts';
import { editTree, listTree, resolveRevision, SUBMODULE_MODE } from './trees.ts';

export interface OpenOptions {
  /** The operator's `PATH`, proxy and certificate variables. */
  env?: Readonly<Record<string, string>>;
  /** Used when the repository has to be created. */
  objectFormat?: string;
}

const USUAL_PATH = '/usr/local/bin:/usr/bin:/bin';
const ISOLATED = {
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_TERMINAL_PROMPT: '0',
  LC_ALL: 'C',
};

/** The repository appears whole or not at all, since several jobs may ask for it at once. */
async function create(gitDir: string, env: Record<string, string>, objectFormat: string): Promise<void> {
  await mkdir(path.dirname(gitDir), { recursive: true });
  const draft = await mkdtemp(`${gitDir}.draft-`);
  try {
    await runGit(['init', '--quiet', '--bare', '--template=', `--object-format=${objectFormat}`], draft, { env });
    await rename(draft, gitDir);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    if (!existsSync(path.join(gitDir, 'HEAD'))) throw error;
  }
}

async function withFiles(
  repository: Repository,
  revision: string,
  files: Readonly<Record<string, string | Uint8Array | null>>,
): Promise<string> {
  const tree = await resolveRevision(repository, revision, 'tree');
  const entries = await listTree(repository, tree);
  const executables = new Set(entries.filter((entry) => entry.mode === '100755').map((entry) => entry.path));
  const edits = Object.entries(files).map(([name, text]) => ({
    path: Buffer.from(name),
    file: text === null ? null : { mode: executables.has(name) ? '100755' : '100644', content: Buffer.from(text) },
  }));
  return editTree(repository, tree, edits);
}

/** Opens the bare repository at `location`, creating it when there is none. */
export async function openRepository(location: string, options: OpenOptions = {}): Promise<Repository> {
  const gitDir = path.resolve(location);
  const env = { PATH: USUAL_PATH, ...options.env, ...ISOLATED };
  if (!existsSync(path.join(gitDir, 'HEAD'))) await create(gitDir, env, options.objectFormat ?? 'sha1');
  const repository: Repository = {
    gitDir,
    git: remembering((args, given) =>
      runGit(args, gitDir, { ...given, env: { ...env, GIT_DIR: gitDir, ...given?.env } }),
    ),
    async readFile(revision, file) {
      const args = ['cat-file', 'blob', '--end-of-options', `${revision}:${path.posix.normalize(file)}`];
      return (await repository.git(args, { decidedBy: [revision] }).catch(nullIfRefused))?.toString() ?? null;
    },
    async listFiles(revision) {
      const entries = await listTree(repository, revision);
      return entries.filter((entry) => entry.mode !== SUBMODULE_MODE).map((entry) => entry.path);
    },
    applyPatch: (revision, patch) => applyPatch(repository, revision, patch),
    withFiles: (revision, files) => withFiles(repository, revision, files),
    diff: (from, to) => diffTrees(repository, from, to),
    changes: (from, to) => listChanges(repository, from, to),
  };
  return repository;
}
