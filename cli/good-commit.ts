import { UsageError } from '../src/domain/errors.ts';
import type { Repository } from '../worker/code/git/repository.ts';
import { findCommit } from '../worker/code/git/trees.ts';

/** The commit that `--good` names. */
export async function goodCommitOf(repository: Repository, revision: string | undefined): Promise<string | undefined> {
  const commit = revision === undefined ? undefined : await findCommit(repository, revision);
  if (commit !== null) return commit;
  throw new UsageError(`--good ${revision} names no commit.`, 'Give a commit, tag or branch where the check passes.');
}
