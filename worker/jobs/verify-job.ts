import { lastEvent, TRACE_VERSION } from '../../src/domain/events.ts';
import type { SubjectOf } from '../../src/domain/job.ts';
import type { Verdict } from '../../src/domain/proof.ts';
import { scrub } from '../../src/domain/scrub.ts';
import { openTrace } from '../../src/runs/trace.ts';
import { paragraphs } from '../report/parts.ts';
import { renderProof } from '../report/proof.ts';
import type { Run } from './context.ts';
import { cancelled, type Ending } from './ending.ts';
import { startCheckRun } from './finish.ts';
import { pipelineInput } from './pipeline-input.ts';
import { whyWithdrawn } from './preflight.ts';
import { describeSubject } from './task.ts';

const VERDICTS: Record<Verdict, Pick<Ending, 'headline' | 'conclusion'>> = {
  verified: { headline: 'Verified', conclusion: 'success' },
  review: { headline: 'A person must judge this', conclusion: 'neutral' },
  refused: { headline: 'Refused', conclusion: 'failure' },
};

/** Puts a pull request, whoever wrote it, through the same proof as our own patches. */
export async function verifyPull(run: Run, subject: SubjectOf<'verify'>): Promise<Ending> {
  const { clone, config, status } = run;
  const withdrawn = await whyWithdrawn(run);
  if (withdrawn) return cancelled(withdrawn);
  if (subject.fork) await clone.fetch(`refs/pull/${subject.pullNumber}/head`);
  const head = await clone.fetch(subject.commit);
  const base = await clone.read('merge-base', await clone.fetch(`refs/heads/${subject.base}`), head);

  if (!config.dryRun) await startCheckRun(run, run.job, status, head);
  status.progress([], `Proving ${head} against ${base}.`);
  await status.flush();
  const { repository } = clone;
  const patch = await repository.diff(base, head);
  await clone.fetchLfs(base, config.setup.lfs);
  const task = describeSubject(run, base);
  const trace = await openTrace(run.services.store, run.job.runId);
  if (!lastEvent(trace.events, 'run.started')) {
    await trace.append({ type: 'run.started', version: TRACE_VERSION, task, model: null });
  }
  await trace.append({ type: 'stage.started', stage: 'proof' });
  const input = { ...(await pipelineInput(run, task)), patch, onProgress: trace.progress };
  const proof = await run.pipeline.verifyPatch(input, run.services);
  await trace.append({ type: 'proof.finished', proof, patch: await trace.saveBlob(patch) });
  return {
    kind: 'checked',
    ...VERDICTS[proof.verdict],
    text: paragraphs(scrub(renderProof(proof)), `This is about ${head}.`),
    headed: true,
  };
}
