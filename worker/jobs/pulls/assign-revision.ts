import { z } from 'zod';
import { codeSpan } from '../../../src/domain/markdown.ts';
import type { Pull } from '../../../src/github/pulls.ts';
import { decideOnce } from '../../../src/queue/memo.ts';
import type { Assignment } from '../assignment.ts';
import type { Run } from '../context.ts';
import { declined, type Ending, ignored, RERUN } from '../ending.ts';
import { holdsOnlyOurCommits } from '../own-commits.ts';
import { whyReadOnly } from '../preflight.ts';
import { retire } from './retire.ts';
import { canReplay, followUpTask, revisionTask, type Situation } from './revision-task.ts';
import { needsUpdate, standingOf } from './standing.ts';

const MOST_FRUITLESS_UPDATES = 3;

/** A busy target branch must not buy a model's attempt at the same conflict with every push. */
async function mayUpdateUnasked({ state, job }: Run, { known, tip, merge }: Situation): Promise<boolean> {
  if (!merge || (known?.fruitless.length ?? 0) >= MOST_FRUITLESS_UPDATES) return false;
  if (merge.conflicts.length === 0) return true;
  return (
    (await decideOnce(state.redis, `conflict:${job.repositoryId}:${tip}`, z.string(), () => job.runId)) === job.runId
  );
}

/** Our own commits are made again on a rewritten branch, whose dropped commits then stay dropped. People's are never rewritten. */
async function updateOf(run: Run, { known, tip, merge }: Situation): Promise<Assignment['update']> {
  if (merge?.kind !== 'rewritten' || !known?.provenOn) return merge && 'merge';
  return (await holdsOnlyOurCommits(run, tip, known.provenOn)) ? 'rebase' : 'merge';
}

/** Decides what a run does to the case's open pull request. */
export async function assignRevision(run: Run, pull: Pull): Promise<Assignment | Ending> {
  const { clone, job } = run;
  const { request, followUp, update } = job;
  if (request && !request.rerun) {
    const text = `#${pull.number} is open for this. To change it, review it or comment ${RERUN} there.`;
    return declined('There is a pull request already', text);
  }
  const tip = await clone.fetch(`refs/heads/${pull.branch}`);
  if (followUp && followUp.commit !== tip) return ignored('The pull request has moved on');
  const base = await clone.fetch(`refs/heads/${pull.base}`);
  const known = await run.state.cases.get(job.repositoryId, run.caseId);
  const standing = await standingOf(clone, known, tip, base);
  if (standing.kind === 'absorbed' && !pull.retired) {
    const why = `${codeSpan(pull.base)} has this change already.`;
    await retire(run.github, pull, why, run.config.dryRun);
    return request ? declined('Nothing is left to do', why) : ignored(why);
  }
  const merges = needsUpdate(standing) || (request && update && standing.kind === 'behind');
  const situation: Situation = { pull, known, tip, base, merge: merges && !followUp ? standing : undefined };
  if (request && update && !merges)
    return declined('Already up to date', `#${pull.number} has all of ${codeSpan(pull.base)}.`);
  if (!request && !followUp && (run.config.dryRun || !(await mayUpdateUnasked(run, situation))))
    return ignored('Its pull request is open');
  const readOnly = !run.config.dryRun && whyReadOnly(run);
  if (readOnly) return declined('Not started', readOnly);

  const whole = await revisionTask(run, situation);
  const place = { branch: pull.branch, base: pull.base, start: tip, shownOn: tip, pullNumber: pull.number };
  if (followUp && canReplay(followUp.failure, pull))
    return { ...place, task: await followUpTask(run, whole, situation, followUp.failure), whole };
  return { ...place, task: whole, update: await updateOf(run, situation) };
}
