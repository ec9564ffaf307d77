import { createHash } from 'node:crypto';
import { z } from 'zod';
import { UsageError } from './errors.ts';
import { checkSourceSchema } from './plan.ts';
import { triageSchema } from './triage.ts';

export const JOB_VERSION = 1;
export const LABEL = 'agent-fix';

const BRANCH_PREFIX = 'agent-fix/';
const OWN_BRANCH = /^agent-fix\/(issue-\d+|ci-[0-9a-f]{10})(?:-v\d+)?$/;

/** One cause of a red commit. */
const failureSchema = z.object({
  /** The failed job or check, as GitHub shows it. */
  name: z.string(),
  url: z.string().optional(),
  check: checkSourceSchema,
  triage: triageSchema.optional(),
  /** Set for GitHub Actions. */
  run: z.object({ id: z.number(), attempt: z.number(), workflowId: z.number().optional() }).optional(),
});
export type Failure = z.infer<typeof failureSchema>;

/** What is to be repaired or proven. */
export const subjectSchema = z.discriminatedUnion('kind', [
  /** `text` is the issue as it stood when a maintainer asked; later edits are not read. */
  z.object({ kind: z.literal('issue'), number: z.number(), text: z.string(), labelled: z.boolean() }),
  z.object({
    kind: z.literal('failure'),
    branch: z.string(),
    commit: z.string(),
    pullNumber: z.number().optional(),
    fork: z.boolean(),
    failure: failureSchema,
    /** What a maintainer says is wrong with a branch whose CI is not red. */
    report: z.string().optional(),
  }),
  z.object({
    kind: z.literal('verify'),
    pullNumber: z.number(),
    base: z.string(),
    commit: z.string(),
    fork: z.boolean(),
    check: checkSourceSchema,
  }),
]);
export type Subject = z.infer<typeof subjectSchema>;
export type SubjectOf<Kind extends Subject['kind']> = Extract<Subject, { kind: Kind }>;

/** State is keyed by the id, which outlives a rename or a transfer. */
export const repositoryRefSchema = z.object({
  installationId: z.number(),
  /** 0 in what release 0.1.0 stored, until a worker has asked GitHub. */
  repositoryId: z.number().default(0),
  /** `owner/name`, as it was at the time. */
  repository: z.string(),
});
export type RepositoryRef = z.infer<typeof repositoryRefSchema>;

export const repairJobSchema = z.object({
  version: z.literal(JOB_VERSION),
  /** Kept across retries, so that the run resumes from its trace. */
  runId: z.string(),
  ...repositoryRefSchema.shape,
  subject: subjectSchema,
  /** The issue or pull request that holds the status comment. Without one, the failed commit holds it. */
  thread: z.number().optional(),
  /** Set when a person asked. */
  request: z
    .object({ by: z.string(), rerun: z.boolean(), guidance: z.string(), reviewThread: z.number().optional() })
    .optional(),
  /** Set when our pull request is to be brought up to date with its target branch. */
  update: z.boolean().optional(),
  /** The maintainer who has read the run's held patch, and let it be pushed. */
  releasedBy: z.string().optional(),
  /** Set when CI failed on our own pull request for this subject. */
  followUp: z.object({ commit: z.string(), failure: failureSchema }).optional(),
});
export type RepairJob = z.infer<typeof repairJobSchema>;

/** Reads what an earlier process, perhaps of another release, left in Redis. */
export function parseStored<Schema extends z.ZodType>(schema: Schema, stored: unknown): z.infer<Schema> {
  const version = z.object({ version: z.number() }).safeParse(stored).data?.version;
  if (version !== undefined && version > JOB_VERSION) {
    throw new Error(`This job has format ${version}, and this release reads up to ${JOB_VERSION}. Upgrade the worker.`);
  }
  const parsed = schema.safeParse(stored);
  if (parsed.success) return parsed.data;
  throw new UsageError(`A stored job is damaged: ${z.prettifyError(parsed.error)}`, 'Trigger it again.');
}

/** Names a cause. All runs for one cause share its branch, its pull request and its count of tries. */
export function caseIdOf(subject: Subject): string {
  if (subject.kind === 'issue') return `issue-${subject.number}`;
  if (subject.kind === 'verify') return `verify-${subject.pullNumber}`;
  const place = subject.fork ? `pull ${subject.pullNumber}` : subject.branch;
  const cause = subject.report ?? subject.failure.triage?.signature ?? subject.failure.name;
  return `ci-${createHash('sha256').update(`${place}\n${cause}`).digest('hex').slice(0, 10)}`;
}

/** A case gets a new branch each time that its pull request has been merged or closed. */
export function branchOf(caseId: string, generation: number): string {
  return `${BRANCH_PREFIX}${caseId}${generation > 1 ? `-v${generation}` : ''}`;
}

/** Null for a branch that is not ours. */
export function caseIdOfBranch(branch: string): string | null {
  return OWN_BRANCH.exec(branch)?.[1] ?? null;
}
