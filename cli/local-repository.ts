import { createHash } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { UsageError } from '../src/domain/errors.ts';
import { fetchCommit, fetchRefspecs } from '../worker/code/git/fetch.ts';
import { openRepository } from '../worker/code/git/open.ts';
import { completeTrees, copyPartialClone, mayBePartial } from '../worker/code/git/partial.ts';
import type { Repository } from '../worker/code/git/repository.ts';
import { GitError, nullIfRefused, runGit } from '../worker/code/git/run-git.ts';
import { hasCommit, listSubmodules } from '../worker/code/git/submodules.ts';
import { readGitEnv } from './settings/git.ts';
import { dataFolder } from './settings/read.ts';

export interface LocalRepository {
  /** A copy in the data folder, with the branches and tags. */
  repository: Repository;
  commit: string;
  /** The folder's name and a digest of its place, so that two folders of one name share nothing. */
  name: string;
  /** The top of the work tree. */
  folder: string;
  /** Where the given folder lies in it; `.` for the top. */
  subfolder: string;
  /** Where git keeps the objects, which linked work trees share. */
  commonDir: string;
}

async function gitIn(folder: string, args: string[]): Promise<string> {
  const answer = await runGit(args, folder, { env: { ...readGitEnv(), HOME: homedir() } });
  return answer.toString().replace(/\n$/, '');
}

function ask(folder: string, ...question: string[]): Promise<string> {
  return gitIn(folder, ['rev-parse', ...question]);
}

async function locate(dir: string, revision: string): Promise<Omit<LocalRepository, 'repository' | 'name'>> {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`There is no folder ${dir}.`, 'Give --repo the folder of a git repository.');
  }
  const folder = await ask(dir, '--show-toplevel').catch((error: unknown) => {
    if (!(error instanceof GitError)) throw new UsageError('git could not be started.', 'Install git 2.31 or later.');
    throw new UsageError(
      `${dir} is not a git repository with a work tree (${error.stderr}).`,
      'Give --repo a clone, or run `git init` there and commit the files.',
    );
  });
  const commit = await ask(folder, '--verify', '--end-of-options', `${revision}^{commit}`).catch(nullIfRefused);
  if (!commit && revision !== 'HEAD') throw new UsageError(`${folder} has no commit ${revision}.`, 'Fetch it first.');
  if (!commit) throw new UsageError(`${folder} has no commit yet.`, 'Commit the files: agent-fix works on HEAD.');
  const commonDir = realpathSync(path.resolve(folder, await ask(folder, '--git-common-dir')));
  const subfolder = path.relative(realpathSync(folder), realpathSync(dir)) || '.';
  return { folder, commit, commonDir, subfolder };
}

/** Copies the submodules that are checked out. Set-up reports the others. */
async function copySubmodules(repository: Repository, folder: string, commit: string): Promise<void> {
  for (const submodule of await listSubmodules(repository, commit)) {
    const url = path.join(folder, submodule.path);
    if (!existsSync(path.join(url, '.git'))) continue;
    if (!(await hasCommit(repository, submodule.commit))) {
      await fetchCommit(repository, { url }, submodule.commit).catch(nullIfRefused);
    }
    await copySubmodules(repository, url, submodule.commit);
  }
}

/** Reads one commit of the repository that holds `dir`, which is never written to. */
export async function openLocalRepository(dir: string, revision = 'HEAD'): Promise<LocalRepository> {
  const place = await locate(dir, revision);
  const { folder, commit, commonDir } = place;
  const digest = createHash('sha256').update(commonDir).digest('hex').slice(0, 8);
  const name = `${path.basename(path.basename(commonDir) === '.git' ? path.dirname(commonDir) : folder)}-${digest}`;
  const objectFormat = commit.length === 64 ? 'sha256' : 'sha1';
  const gitDir = path.join(dataFolder(), 'local', `${digest}-${objectFormat}.git`);
  const repository = await openRepository(gitDir, { env: readGitEnv(), objectFormat });
  const refspecs = [
    `+${commit}:refs/commits/${commit}`,
    ...['heads', 'tags', 'remotes'].map((kind) => `+refs/${kind}/*:refs/${kind}/*`),
  ];
  const origin = await gitIn(folder, ['config', 'remote.origin.url']).catch(nullIfRefused);
  const clone = await openRepository(commonDir, { env: { ...readGitEnv(), GIT_ALLOW_PROTOCOL: 'none' } });
  const fetched =
    !(await mayBePartial(clone)) &&
    (await fetchRefspecs(repository, { url: folder }, refspecs).catch(nullIfRefused)) !== null;
  if (!fetched) await copyPartialClone(repository, clone, commit, origin);
  await completeTrees(repository, [`${commit}^{tree}`]);
  const [, fullName] =
    /[:/]([\w-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(/^(\w+:\/\/\w|[\w-]+@)/.test(origin ?? '') ? `${origin}` : '') ?? [];
  // The job's `github.repository`. Another command may be writing the same.
  if (fullName) await repository.git(['config', 'agent-fix.origin', fullName]).catch(nullIfRefused);
  // Revisions such as HEAD~3 then mean here what they mean in the folder.
  await repository.git(['update-ref', '--no-deref', 'HEAD', commit]).catch(nullIfRefused);
  await copySubmodules(repository, folder, commit);
  return { ...place, repository, name };
}
