import path from 'node:path';
import type { Actor } from './announce.ts';
import { BareRepository, NO_COMMIT, type TreeChange } from './bare-repository.ts';
import { identityOf, moveRef } from './branches.ts';
import {
  addCheckRun,
  addStatus,
  announceCheckRun,
  completeWorkflowRun,
  type NewCheckRun,
  type NewStatus,
  type NewWorkflowRun,
} from './ci.ts';
import { rename } from './installations.ts';
import {
  addComment,
  addLabel,
  commentWithId,
  deleteComment,
  editIssue,
  issueNumbered,
  openIssue,
  removeLabel,
  setState,
} from './issues.ts';
import { addresses } from './json/accounts.ts';
import {
  mergePullRequest,
  type NewPullRequest,
  type NewReview,
  openPullRequest,
  pullNumbered,
  replyInThread,
  submitReview,
} from './pulls.ts';
import { found } from './reply.ts';
import {
  type CheckRun,
  type Comment,
  type Issue,
  isPullRequest,
  type PullRequest,
  type Repository,
  type Review,
  type ReviewComment,
  type Status,
  type WorkflowRun,
  type World,
} from './world.ts';

/** Content by path. `null` deletes, and a `mode` makes an executable, a link or, with a commit id, a submodule. */
export type Files = Record<
  string,
  string | Uint8Array | null | { content: string; mode: '100755' | '120000' | '160000' }
>;

export interface Push {
  files: Files;
  message?: string;
  /** The default branch, by default. A new branch starts from that. */
  branch?: string;
  /** The parent commit or branch. On a branch that exists, this makes a forced push. */
  from?: string;
}

/** The login of whoever acts: `maintainer`, who is an admin of every repository, by default. */
export interface By {
  by?: string;
}

export type RepositorySettings = Partial<
  Pick<
    Repository,
    | 'defaultBranch'
    | 'private'
    | 'archived'
    | 'allowsDrafts'
    | 'requiresSignOff'
    | 'rules'
    | 'protectedBranches'
    | 'slowPushes'
    | 'roles'
  >
>;

export function addRepository(world: World, fullName: string, settings: RepositorySettings): Repository {
  const [owner = '', name = ''] = fullName.split('/');
  const defaultBranch = settings.defaultBranch ?? 'main';
  const repository: Repository = {
    id: world.nextId(),
    owner,
    name,
    fullName,
    formerNames: [],
    private: true,
    fork: false,
    archived: false,
    allowsDrafts: true,
    requiresSignOff: false,
    rules: [],
    protectedBranches: [],
    slowPushes: 0,
    ...settings,
    defaultBranch,
    roles: { maintainer: 'admin', ...settings.roles },
    installation: null,
    git: new BareRepository(path.join(world.folder, `${fullName}.git`), defaultBranch),
    signedCommits: new Set(),
    issues: [],
    workflowRuns: [],
    checkRuns: [],
    statuses: [],
    commitComments: [],
  };
  world.repositories.push(repository);
  return repository;
}

function treeChange(git: BareRepository, file: string, value: Files[string]): TreeChange {
  if (value === null) return { path: file, mode: '100644', sha: null };
  if (typeof value === 'string' || value instanceof Uint8Array)
    return { path: file, mode: '100644', sha: git.writeBlob(value) };
  return { path: file, mode: value.mode, sha: value.mode === '160000' ? value.content : git.writeBlob(value.content) };
}

export function pushFiles(actor: Actor, { files, message = 'Change files', branch, from }: Push): string {
  const { git, defaultBranch } = actor.repository;
  const target = branch ?? defaultBranch;
  const parent = from ? found(git.resolve(from)) : (git.branch(target) ?? git.branch(defaultBranch));
  const tree = git.writeTree(
    parent,
    Object.entries(files).map(([file, value]) => treeChange(git, file, value)),
  );
  const author = identityOf(actor.world, actor.user);
  const sha = git.writeCommit({
    tree,
    parents: parent ? [parent] : [],
    message: `${message}\n`,
    author,
    committer: author,
  });
  moveRef(actor, `refs/heads/${target}`, sha);
  return sha;
}

/**
 * What people and CI do to a repository. Each action resolves once the App has answered its webhooks, to a live record
 * that goes on changing: `issue.comments` holds the App's comments as they arrive.
 */
export class HostedRepository {
  /** Settings, roles, check runs and the rest. `state.git.folder` is the bare repository. */
  readonly state: Repository;
  readonly webUrl: string;
  readonly cloneUrl: string;
  private readonly world: World;
  private readonly settled: () => Promise<void>;

  constructor(world: World, state: Repository, settled: () => Promise<void>) {
    this.world = world;
    this.state = state;
    this.settled = settled;
    this.webUrl = addresses(world, state).web;
    this.cloneUrl = `${this.webUrl}.git`;
  }

  private async act<Result>({ by = 'maintainer' }: By, action: (actor: Actor) => Result): Promise<Result> {
    const result = action({ world: this.world, repository: this.state, user: by });
    await this.settled();
    return result;
  }

  get pullRequests(): PullRequest[] {
    return this.state.issues.filter(isPullRequest);
  }

  /** The newest commit of a branch, or null if there is no such branch. */
  head(branch = this.state.defaultBranch): string | null {
    return this.state.git.branch(branch);
  }

  readFile(revision: string, file: string): string | null {
    const entry = this.state.git.entry(revision, file);
    return entry && this.state.git.bytes(['cat-file', 'blob', entry.sha]).toString();
  }

  /** Resolves to the new commit's id. */
  push(push: Push & By): Promise<string> {
    return this.act(push, (actor) => pushFiles(actor, push));
  }

  deleteBranch(branch: string, by: By = {}): Promise<void> {
    return this.act(by, (actor) => moveRef(actor, `refs/heads/${branch}`, NO_COMMIT));
  }

  /** Another owner makes it a transfer, to that owner's installation. */
  rename(fullName: string, by: By = {}): Promise<void> {
    return this.act(by, () => rename(this.world, this.state, fullName));
  }

  /** A copy without the App. Push to it, then open a pull request here with `head: 'OWNER:BRANCH'`. */
  fork(owner: string): HostedRepository {
    const { name, defaultBranch, private: hidden, git } = this.state;
    const fork = Object.assign(addRepository(this.world, `${owner}/${name}`, { defaultBranch, private: hidden }), {
      fork: true,
    });
    fork.git.run(['fetch', '--quiet', git.folder, 'refs/heads/*:refs/heads/*']);
    return new HostedRepository(this.world, fork, this.settled);
  }

  /** With `labels`, it is labelled in its author's name, as an issue template does. */
  openIssue({
    title,
    body = '',
    labels = [],
    ...by
  }: { title: string; body?: string; labels?: string[] } & By): Promise<Issue> {
    return this.act(by, (actor) => {
      const issue = openIssue(actor, title, body);
      for (const label of labels) addLabel(actor, issue, label);
      return issue;
    });
  }

  label(number: number, name: string, by: By = {}): Promise<void> {
    return this.act(by, (actor) => addLabel(actor, issueNumbered(this.state, number), name));
  }

  unlabel(number: number, name: string, by: By = {}): Promise<void> {
    return this.act(by, (actor) => removeLabel(actor, issueNumbered(this.state, number), name));
  }

  comment(number: number, body: string, by: By = {}): Promise<Comment> {
    return this.act(by, (actor) => addComment(actor, issueNumbered(this.state, number), body));
  }

  deleteComment(id: number, by: By = {}): Promise<void> {
    const { issue, comment } = commentWithId(this.state, id);
    return this.act(by, (actor) => deleteComment(actor, issue, comment));
  }

  edit(number: number, edit: { title?: string; body?: string } & By): Promise<void> {
    return this.act(edit, (actor) => editIssue(actor, issueNumbered(this.state, number), edit));
  }

  close(number: number, by: By = {}): Promise<void> {
    return this.act(by, (actor) => setState(actor, issueNumbered(this.state, number), 'closed'));
  }

  reopen(number: number, by: By = {}): Promise<void> {
    return this.act(by, (actor) => setState(actor, issueNumbered(this.state, number), 'open'));
  }

  openPullRequest(request: Pick<NewPullRequest, 'head'> & Partial<NewPullRequest> & By): Promise<PullRequest> {
    return this.act(request, (actor) =>
      openPullRequest(actor, { title: request.head, base: this.state.defaultBranch, ...request }),
    );
  }

  review(number: number, review: NewReview & By): Promise<Review> {
    return this.act(review, (actor) => submitReview(actor, pullNumbered(this.state, number), review));
  }

  replyInThread(number: number, commentId: number, body: string, by: By = {}): Promise<ReviewComment> {
    return this.act(by, (actor) => replyInThread(actor, pullNumbered(this.state, number), commentId, body));
  }

  /** Closing keywords in its body and commits take effect. */
  merge(number: number, by: By = {}): Promise<void> {
    return this.act(by, (actor) => mergePullRequest(actor, pullNumbered(this.state, number)));
  }

  /** A finished run of GitHub Actions. Its jobs fail unless they say otherwise. */
  runWorkflow(run: NewWorkflowRun & By): Promise<WorkflowRun> {
    return this.act(run, (actor) => completeWorkflowRun(actor, run));
  }

  /** A check run by another App. */
  addCheckRun(check: NewCheckRun): Promise<CheckRun> {
    return this.act({ by: `${check.app ?? 'other-ci'}[bot]` }, (actor) => addCheckRun(actor, check));
  }

  addStatus({ by, ...status }: NewStatus & By): Promise<Status> {
    return this.act({ by }, (actor) => addStatus(actor, status));
  }

  /** Presses one of a check run's buttons, or with a null identifier GitHub's own "Re-run". */
  pressButton(check: CheckRun, identifier: string | null, by: By = {}): Promise<void> {
    return this.act(by, (actor) => {
      if (identifier === null) return announceCheckRun(actor, check, 'rerequested');
      found(check.actions.find((action) => action.identifier === identifier));
      announceCheckRun(actor, check, 'requested_action', { requested_action: { identifier } });
    });
  }
}
