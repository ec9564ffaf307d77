import { z } from 'zod';
import { caseIdOf, JOB_VERSION, type RepairJob } from '../../../src/domain/job.ts';
import { withLock } from '../../../src/queue/lock.ts';
import { decideOnce } from '../../../src/queue/memo.ts';
import type { OpenRun } from '../../../src/queue/open-runs.ts';
import { enqueueRepair } from '../../../src/queue/queues.ts';
import { newRunId } from '../../../src/runs/run-id.ts';
import { cancelRun } from '../cancel.ts';
import { hasEnded } from '../finish.ts';
import { recordAdmission } from '../life.ts';
import type { Intake } from './intake.ts';

export type Wish = Pick<RepairJob, 'subject' | 'thread' | 'request' | 'followUp' | 'update'>;

/** A branch that stays red is not paid for on every push. */
const MAX_FRUITLESS_RUNS = 3;

/** Whether an open run of the same cause will do what is wished. */
async function fulfils(intake: Intake, run: OpenRun, { request, thread }: Wish): Promise<boolean> {
  if (await intake.state.runs.cancellation(run.runId)) return false;
  if (!request?.rerun) return true;
  // A rerun may answer a run's pull request or last comment while that run is still being closed.
  return (thread === undefined || run.threads.includes(thread)) && !(await hasEnded(intake, run.runId));
}

async function isDuplicate(intake: Intake, wish: Wish): Promise<boolean> {
  const { state, delivery } = intake;
  const { subject, request, followUp } = wish;
  // New words from a person, or a new failure of our own commit, wait their turn behind the run under way.
  if (request?.guidance || wish.update || followUp) return false;
  const caseId = caseIdOf(subject);
  for (const run of await state.runs.list(delivery.installationId, delivery.repositoryId)) {
    if (run.caseId === caseId && (await fulfils(intake, run, wish))) return true;
  }
  const known = request ? null : await state.cases.get(delivery.repositoryId, caseId);
  if (known?.subject.kind !== 'failure' || subject.kind !== 'failure') return false;
  return known.subject.commit === subject.commit || known.fruitless.length >= MAX_FRUITLESS_RUNS;
}

/** Queues a run, unless its cause already has one. A retry of the same delivery arrives at the same run. */
export async function admit(intake: Intake, wish: Wish): Promise<void> {
  const { state, delivery, log } = intake;
  const { installationId, repositoryId, repository } = delivery;
  const caseId = caseIdOf(wish.subject);

  const job = await withLock(state.redis, { name: `admit:${repositoryId}:${caseId}`, owner: delivery.id }, async () => {
    const choose = async (): Promise<string | null> => ((await isDuplicate(intake, wish)) ? null : newRunId());
    const runId = await decideOnce(state.redis, `${delivery.id}:${caseId}`, z.string().nullable(), choose);
    if (runId === null) return null;
    const admitted: RepairJob = { version: JOB_VERSION, runId, installationId, repositoryId, repository, ...wish };
    if (await state.queues.repair.getJob(runId)) return admitted;
    const backlog = await state.runs.count(installationId);
    await state.cases.update(repositoryId, caseId, { subject: wish.subject, thread: wish.thread });
    await state.runs.add(admitted);
    await recordAdmission(intake, admitted);
    await enqueueRepair(state.queues, admitted, backlog);
    return admitted;
  });

  log.info({ caseId, runId: job?.runId }, job ? 'Run admitted' : 'Dropped a duplicate trigger');
  if (job && (await state.runs.stoppedSince(job, delivery.receivedAt))) {
    await cancelRun(intake, job, 'A maintainer stopped the run.');
  }
}
