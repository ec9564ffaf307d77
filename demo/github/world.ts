import type { BareRepository } from './bare-repository.ts';

export type Permissions = Record<string, 'read' | 'write'>;
export type Role = 'admin' | 'maintain' | 'write' | 'triage' | 'read';

export interface App {
  id: number;
  slug: string;
  privateKey: string;
  webhookSecret: string;
  /** While this is null, deliveries fail as they do when the App is down. */
  webhookUrl: string | null;
  permissions: Permissions;
  events: string[];
}

export interface Installation {
  id: number;
  account: string;
}

export interface Token {
  installationId: number;
  permissions: Permissions;
  /** Null stands for all of the installation's repositories. */
  repositoryIds: number[] | null;
  expiresAt: number;
}

export interface Comment {
  id: number;
  user: string;
  body: string;
  createdAt: string;
  updatedAt: string;
  reactions: string[];
}

export interface Issue extends Comment {
  number: number;
  title: string;
  state: 'open' | 'closed';
  labels: string[];
  comments: Comment[];
  events: { id: number; event: string; actor: string; label?: string; createdAt: string }[];
}

export interface Review extends Comment {
  state: 'approved' | 'changes_requested' | 'commented';
  commit: string;
}

export interface ReviewComment extends Comment {
  reviewId: number;
  path: string;
  /** Null once the comment is outdated. */
  line: number | null;
  commit: string;
  inReplyTo?: number;
  resolved?: boolean;
}

export interface PullRequest extends Issue {
  head: { repository: Repository; ref: string; sha: string };
  base: { ref: string; sha: string };
  draft: boolean;
  merged: boolean;
  /** Null while the branches conflict. */
  mergeCommit: string | null;
  size: { commits: number; additions: number; deletions: number; changed_files: number };
  reviews: Review[];
  reviewComments: ReviewComment[];
}

export interface Job {
  id: number;
  name: string;
  attempt: number;
  conclusion: string;
  steps: { name: string; conclusion: string }[];
  /** Null is a log that has expired. A function gives a large one in chunks. */
  log: string | null | (() => Iterable<string>);
}

export interface WorkflowRun {
  id: number;
  name: string;
  path: string;
  event: string;
  branch: string;
  sha: string;
  headRepository: Repository;
  actor: string;
  attempt: number;
  conclusion: string;
  createdAt: string;
  jobs: Job[];
  /** A null `zip` is one that has expired. */
  artifacts: { id: number; name: string; zip: Uint8Array | null }[];
  /** The App asked for another attempt, which `runWorkflow` with `rerunOf` completes. */
  rerunning?: boolean;
}

export interface CheckRun {
  id: number;
  /** The slug of the App that made it. */
  app: string;
  name: string;
  sha: string;
  /** A branch that was at the commit when the check began. */
  branch: string | null;
  status: string;
  conclusion: string | null;
  externalId: string;
  detailsUrl: string;
  output: { title?: string; summary?: string; text?: string };
  annotations: Record<string, unknown>[];
  actions: { label: string; description: string; identifier: string }[];
  createdAt: string;
}

export interface Status {
  id: number;
  sha: string;
  context: string;
  state: 'pending' | 'success' | 'failure' | 'error';
  description: string | null;
  targetUrl: string | null;
  createdAt: string;
}

export interface Repository {
  id: number;
  owner: string;
  name: string;
  fullName: string;
  /** These still lead to it, until another repository takes the name. */
  formerNames: string[];
  defaultBranch: string;
  private: boolean;
  fork: boolean;
  archived: boolean;
  allowsDrafts: boolean;
  requiresSignOff: boolean;
  /** Rules for every branch, as GitHub lists them. Only `required_signatures` is enforced. */
  rules: { type: string; parameters?: unknown }[];
  /** Under classic protection, which may require signatures without saying so to an App. */
  protectedBranches: string[];
  /** For so many more pushes, GitHub's look at their workflow files takes too long. */
  slowPushes: number;
  pushedAt?: string;
  installation: Installation | null;
  roles: Record<string, Role>;
  git: BareRepository;
  signedCommits: Set<string>;
  /** Pull requests are issues too, and share their numbers. */
  issues: (Issue | PullRequest)[];
  workflowRuns: WorkflowRun[];
  checkRuns: CheckRun[];
  statuses: Status[];
  commitComments: (Comment & { sha: string })[];
}

/** All that the stand-in knows. It is plain data, which tests may read and change. */
export interface World {
  url: string;
  apiUrl: string;
  folder: string;
  app: App;
  installations: Installation[];
  repositories: Repository[];
  tokens: Map<string, Token>;
  nextId(): number;
  now(): number;
  advanceClock(milliseconds: number): void;
  /** Queues a webhook, if the App subscribes to the event. */
  deliver(event: string, payload: Record<string, unknown>): void;
}

export function isPullRequest(issue: Issue): issue is PullRequest {
  return 'head' in issue;
}

export function timestamp(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(/\.\d+Z$/, 'Z');
}

export function botLogin(world: World): string {
  return `${world.app.slug}[bot]`;
}

export function newComment(world: World, user: string, body: string): Comment {
  const now = timestamp(world.now());
  return { id: world.nextId(), user, body, createdAt: now, updatedAt: now, reactions: [] };
}
