import { lastEvent } from '../../../src/domain/events.ts';
import { caseIdOf, type RepairJob } from '../../../src/domain/job.ts';
import { dropHold, listHeldRuns } from '../../../src/queue/held-runs.ts';
import { withLock } from '../../../src/queue/lock.ts';
import { forgetDecision } from '../../../src/queue/memo.ts';
import { enqueueRepair } from '../../../src/queue/queues.ts';
import { RERUN } from '../ending.ts';
import { type Intake, reply } from './intake.ts';

/** A comment on a thread, or the button on one run's check. */
export interface ReleaseRequest {
  actor: string;
  number?: number;
  runId?: string;
}

/** GitHub dates a comment in whole seconds, by its own clock. */
const CLOCK_SLACK_MS = 5000;

/** Queues the run again. It finds its result in its trace, and goes straight on to publish it. */
async function reopen({ state, delivery }: Intake, held: RepairJob, actor: string): Promise<void> {
  const { repair } = state.queues;
  const { installationId, repository } = delivery;
  const job: RepairJob = { ...held, installationId, repository, releasedBy: actor };
  if (!(await state.runs.job(job.runId))?.releasedBy) {
    // The job that held it may still be closing, and the queue's retry waits for that.
    if ((await state.runs.job(job.runId)) || (await repair.remove(job.runId)) === 0) {
      throw new Error('The run is still being closed');
    }
    await forgetDecision(state.redis, `${job.runId}:ending`);
    await state.runs.add(job);
  }
  await enqueueRepair(state.queues, job, 0);
  await dropHold(state.redis, job);
}

/** Only the patch that the maintainer could have read is released: held before they asked, and still shown where they did. */
async function findHeld({ state, delivery }: Intake, { number, runId }: ReleaseRequest): Promise<RepairJob[]> {
  const found: RepairJob[] = [];
  for (const { job, heldAt } of await listHeldRuns(state.redis, delivery.repositoryId)) {
    const meant = runId ? job.runId === runId : number !== undefined && job.thread === number;
    const askedAt = Math.min(delivery.receivedAt, (delivery.written?.at ?? Infinity) + CLOCK_SLACK_MS);
    if (!meant || heldAt > askedAt) continue;
    // A later run rewrites the comment, but not this run's check.
    if (runId || (await state.cases.get(job.repositoryId, caseIdOf(job.subject)))?.lastRunId === job.runId)
      found.push(job);
  }
  return found;
}

/** False when no fix is held here. */
export function releaseHeld(intake: Intake, request: ReleaseRequest): Promise<boolean> {
  const { state, services, delivery, log } = intake;
  return withLock(state.redis, { name: `release:${delivery.repositoryId}`, owner: delivery.id }, async () => {
    const [job, ...others] = await findHeld(intake, request);
    if (!job) return false;
    const thread = job.thread ?? (job.subject.kind === 'issue' ? job.subject.number : job.subject.commit);
    if (others.length > 0) {
      await reply(
        intake,
        thread,
        'Several fixes are held here. Press Release on the check run of each that you have read.',
      );
    } else if (!lastEvent((await services.store.read(job.runId)) ?? [], 'run.finished')) {
      await reply(intake, thread, `The held fix is no longer kept. Comment ${RERUN} for a new one.`);
    } else {
      await reopen(intake, job, request.actor);
      log.info({ runId: job.runId, actor: request.actor }, 'A held fix was released');
    }
    return true;
  });
}
