import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { lastEvent, TRACE_VERSION, type TraceEvent } from '../../src/domain/events.ts';
import { caseIdOf, parseStored, type RepairJob, repairJobSchema, type Subject } from '../../src/domain/job.ts';
import type { Fate, Note, Publication } from '../../src/domain/notes.ts';
import { scrubSecrets } from '../../src/domain/scrub.ts';
import { clip } from '../../src/domain/text.ts';
import { siteOf } from '../../src/github/web-url.ts';
import { DAY_SECONDS, keyOf } from '../../src/queue/connection.ts';
import { withLock } from '../../src/queue/lock.ts';
import { type NamedRepository, openRunIndex } from '../../src/queue/run-index.ts';
import { runStartTime } from '../../src/runs/run-id.ts';
import { firstLine, summaryOf } from '../../src/runs/summary.ts';
import { openTrace } from '../../src/runs/trace.ts';
import { nullIfDamaged } from '../../src/runs/trace-format.ts';
import type { Attempt, WorkerContext } from './context.ts';
import { describeFault, type Ending, endingSchema } from './ending.ts';

// A run's life, from admission to merge, goes into its trace here and nowhere else. Each call can be repeated.

type Admission = Extract<Note, { type: 'run.admitted' }>;
/** Gives what the trace still lacks, from the notes that it has. */
type Missing = (notes: readonly TraceEvent[]) => (Note | false)[];

function describeSubject(subject: Subject): Admission['subject'] {
  const { kind } = subject;
  if (kind === 'issue') return { kind, title: firstLine(subject.text), number: subject.number };
  const number = subject.pullNumber;
  if (kind === 'verify') return { kind, title: `Proof of pull request #${number}`, number };
  const { name, url } = subject.failure;
  return {
    kind,
    title: firstLine(subject.report?.replace('\n', ' ') ?? `${name} failed on ${subject.branch}`),
    number,
    url,
  };
}

function admissionOf({ app }: WorkerContext, job: RepairJob): Admission {
  const { installationId, repository, repositoryId, subject, thread, request } = job;
  return {
    type: 'run.admitted',
    version: TRACE_VERSION,
    installationId,
    repository,
    repositoryId: repositoryId || undefined,
    webUrl: `${siteOf(app)}/${repository}`,
    caseId: caseIdOf(subject),
    subject: describeSubject(subject),
    thread,
    request,
    update: job.update,
  };
}

async function note(
  { state: { redis }, services: { store } }: WorkerContext,
  runId: string,
  missing: Missing,
): Promise<void> {
  await withLock(redis, { name: `notes:${runId}`, owner: randomUUID() }, async () => {
    const trace = await openTrace(store, runId);
    for (const body of missing(trace.notes)) if (body) await trace.append(body);
    await openRunIndex(redis).put(summaryOf(runId, (await store.read(runId)) ?? []));
  });
}

/** The admission is made up for where the store was down, or the job was queued by an earlier release. */
function noteOn(context: WorkerContext, job: RepairJob, missing: Missing): Promise<void> {
  return note(context, job.runId, (notes) => [
    !lastEvent(notes, 'run.admitted') && admissionOf(context, job),
    ...missing(notes),
  ]);
}

function warn({ log }: WorkerContext, { runId }: RepairJob): (err: unknown) => void {
  return (err) => log.warn({ err, runId }, "Could not write to a run's trace");
}

/** Call it before the job is queued. */
export function recordAdmission(context: WorkerContext, job: RepairJob): Promise<void> {
  return noteOn(context, job, () => []).catch(warn(context, job));
}

/** Notes that a worker has the job, and why it went back to the queue if `work` throws. */
export async function recordTry(
  context: WorkerContext,
  job: RepairJob,
  { signal }: Pick<Attempt, 'signal'>,
  work: () => Promise<void>,
): Promise<void> {
  await noteOn(context, job, () => [{ type: 'run.claimed' }]).catch(warn(context, job));
  await work().catch(async (error: unknown) => {
    const reason = clip(scrubSecrets(describeFault(signal.aborted ? signal.reason : error)), 2000);
    await noteOn(context, job, () => [{ type: 'run.interrupted', reason }]).catch(warn(context, job));
    throw error;
  });
}

/** Call it as soon as a pull request has the run's commit. */
export function recordPublication(run: WorkerContext & { job: RepairJob }, publication: Publication): Promise<void> {
  return noteOn(run, run.job, (notes) => [
    !lastEvent(notes, 'run.published') && { type: 'run.published', ...publication },
  ]);
}

const UNRECORDED = keyOf('unrecorded-endings');
const lateEndingSchema = z.object({ job: repairJobSchema, ending: endingSchema });

/** A store that is down must not keep a run from being closed, so the ending then waits for `recordLateEndings`. */
export async function recordEnding(context: WorkerContext, job: RepairJob, ending: Ending): Promise<void> {
  const { kind, headline, text, headed } = ending;
  try {
    await noteOn(context, job, (notes) => [
      lastEvent(notes, 'run.closed')?.headline !== headline && { type: 'run.closed', kind, headline, text, headed },
    ]);
    await context.state.redis.hdel(UNRECORDED, job.runId);
  } catch (error) {
    warn(context, job)(error);
    await context.state.redis.hset(UNRECORDED, job.runId, JSON.stringify({ job, ending }));
  }
}

export async function recordLateEndings(context: WorkerContext): Promise<void> {
  for (const stored of await context.state.redis.hvals(UNRECORDED)) {
    const { job, ending } = parseStored(lateEndingSchema, JSON.parse(stored));
    const expired = Date.now() - runStartTime(job.runId).getTime() > context.settings.keepDays * DAY_SECONDS * 1000;
    await (expired ? context.state.redis.hdel(UNRECORDED, job.runId) : recordEnding(context, job, ending));
  }
}

/** Tells each run that published to a pull request what became of it. */
export async function recordFate(
  context: WorkerContext,
  repository: NamedRepository,
  number: number,
  fate: Fate,
): Promise<void> {
  const index = openRunIndex(context.state.redis);
  for (const runId of await index.publishersOf(repository, number)) {
    const summary = await index.get(runId);
    if (!summary?.pull || summary.pull.fate === fate) continue;
    const events = await context.services.store.read(runId).catch(nullIfDamaged);
    if (events && lastEvent(events, 'run.published'))
      await note(context, runId, () => [{ type: 'pull.changed', fate }]);
    else {
      const endedAt = fate === 'open' ? undefined : new Date().toISOString();
      await index.put({ ...summary, pull: { ...summary.pull, fate, endedAt } });
    }
  }
}
