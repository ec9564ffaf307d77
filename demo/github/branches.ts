import { type Actor, announce, announceChange } from './announce.ts';
import { type Identity, NO_COMMIT } from './bare-repository.ts';
import { setState } from './issues.ts';
import { addresses, noReplyAddress } from './json/accounts.ts';
import { headCommitJson } from './json/commits.ts';
import { isPullRequest, type PullRequest, type Repository, timestamp, type World } from './world.ts';

const LISTED_COMMITS = 20;
/** Passes after each push to a fork, as nobody answers one in the same second. */
const READING_MS = 2 * 60_000;

export function identityOf(world: World, login: string): Identity {
  return { name: login, email: noReplyAddress(login), date: timestamp(world.now()) };
}

export function gitHubIdentity(world: World): Identity {
  return { name: 'GitHub', email: 'noreply@github.com', date: timestamp(world.now()) };
}

/** Brings a pull request, and its `refs/pull/N/head` and `refs/pull/N/merge`, up to date with both branches. */
export function refreshPull(world: World, { git }: Repository, pull: PullRequest): void {
  const { head, base, number } = pull;
  head.sha = head.repository.git.branch(head.ref) ?? head.sha;
  base.sha = git.branch(base.ref) ?? base.sha;
  if (head.repository.git !== git) git.run(['fetch', '--quiet', head.repository.git.folder, `refs/heads/${head.ref}`]);
  git.setRef(`refs/pull/${number}/head`, head.sha);

  const tree = git.mergeTree(base.sha, head.sha);
  const author = gitHubIdentity(world);
  const message = `Merge ${head.sha} into ${base.sha}`;
  pull.mergeCommit =
    tree && git.writeCommit({ tree, parents: [base.sha, head.sha], message, author, committer: author });
  git.setRef(`refs/pull/${number}/merge`, pull.mergeCommit ?? NO_COMMIT);

  const files = git
    .run(['diff', '--numstat', `${base.sha}...${head.sha}`])
    .split('\n')
    .filter(Boolean);
  const total = (column: number): number =>
    files.reduce((sum, line) => sum + (Number(line.split('\t')[column]) || 0), 0);
  const commits = Number(git.run(['rev-list', '--count', `${base.sha}..${head.sha}`]));
  pull.size = { commits, additions: total(0), deletions: total(1), changed_files: files.length };
}

function announcePush(actor: Actor, ref: string, before: string, after: string): void {
  const { world, repository, user } = actor;
  const { git } = repository;
  const [created, deleted] = [before === NO_COMMIT, after === NO_COMMIT];
  const commits = deleted ? [] : git.log(`-${LISTED_COMMITS}`, after, created ? `^${after}^@` : `^${before}`);
  announce(actor, 'push', {
    ref,
    before,
    after,
    created,
    deleted,
    forced: !created && !deleted && !git.isAncestor(before, after),
    base_ref: null,
    compare: `${addresses(world, repository).web}/compare/${before}...${after}`,
    commits: commits.reverse().map((commit) => headCommitJson(world, repository, commit)),
    head_commit: deleted ? null : headCommitJson(world, repository, git.commit(after)),
    pusher: { name: user },
  });
}

/** All that follows when a ref has moved: the `push` webhook, and the pull requests from or into that branch. */
export function refMoved(actor: Actor, ref: string, before: string, after: string): void {
  if (before === after) return;
  actor.repository.pushedAt = timestamp(actor.world.now());
  if (actor.repository.fork) actor.world.advanceClock(READING_MS);
  announcePush(actor, ref, before, after);
  for (const repository of actor.world.repositories) {
    for (const pull of repository.issues.filter(isPullRequest).filter(({ state }) => state === 'open')) {
      const isHead = pull.head.repository === actor.repository && `refs/heads/${pull.head.ref}` === ref;
      const isBase = repository === actor.repository && `refs/heads/${pull.base.ref}` === ref;
      if (!isHead && !isBase) continue;
      if (after === NO_COMMIT) {
        setState({ ...actor, repository }, pull, 'closed');
        continue;
      }
      refreshPull(actor.world, repository, pull);
      if (isHead) announceChange({ ...actor, repository }, pull, 'synchronize', { before, after });
    }
  }
}

/** `NO_COMMIT` deletes the ref. */
export function moveRef(actor: Actor, ref: string, sha: string): void {
  const before = actor.repository.git.refs().get(ref) ?? NO_COMMIT;
  actor.repository.git.setRef(ref, sha);
  refMoved(actor, ref, before, sha);
}

export function requiresSignatures(repository: Repository): boolean {
  return repository.rules.some((rule) => rule.type === 'required_signatures');
}
