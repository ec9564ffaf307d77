import { z } from 'zod';
import type { Config } from '../../../src/domain/config.ts';
import type { Failure } from '../../../src/domain/job.ts';
import { codeSpan } from '../../../src/domain/markdown.ts';
import { plural } from '../../../src/domain/text.ts';
import type { Pull } from '../../../src/github/pulls.ts';
import { withLock } from '../../../src/queue/lock.ts';
import { decideOnce, forgetDecision } from '../../../src/queue/memo.ts';
import type { Run } from '../context.ts';
import { RERUN } from '../ending.ts';
import { rerunOnce } from '../workflows/rerun.ts';
import { admit } from './admit.ts';
import { type Intake, reply } from './intake.ts';
import { subjectOfCase } from './own-case.ts';

interface OwnFailure {
  caseId: string;
  pull: Pull;
  config: Config;
  commit: string;
  failure: Failure;
}

export async function isOriginalFailure(
  { state, delivery }: Intake,
  caseId: string,
  failure: Failure,
): Promise<boolean> {
  const subject = (await state.cases.get(delivery.repositoryId, caseId))?.subject;
  return subject?.kind === 'failure' && subject.failure.triage?.signature === failure.triage?.signature;
}

function tryOf(repositoryId: number, commit: string): string {
  return `follow-up:${repositoryId}:${commit}`;
}

/** A follow-up that only had CI run again has tried no fix, so that run's failure still gets one. */
export async function giveTryBack({ state, job, caseId }: Run): Promise<void> {
  const { repositoryId, followUp: given } = job;
  if (!given) return;
  const tried = (await state.cases.get(repositoryId, caseId))?.followedUp ?? [];
  await state.cases.update(repositoryId, caseId, { followedUp: tried.filter((commit) => commit !== given.commit) });
  await forgetDecision(state.redis, tryOf(repositoryId, given.commit));
}

/** CI failed on our own pull request. Each of its commits gets one try, counted against the original cause. */
export async function followUp(intake: Intake, { caseId, pull, config, commit, failure }: OwnFailure): Promise<void> {
  const { state, delivery } = intake;
  if (failure.triage?.runnerFault && failure.run) {
    if (!config.dryRun) await rerunOnce(intake, delivery.id, failure.run);
    return;
  }
  const subject = await subjectOfCase(intake, caseId);
  if (!subject) return;

  await withLock(
    state.redis,
    { name: `follow-up:${delivery.repositoryId}:${caseId}`, owner: delivery.id },
    async () => {
      const tried = (await state.cases.get(delivery.repositoryId, caseId))?.followedUp ?? [];
      const first = await decideOnce(state.redis, tryOf(delivery.repositoryId, commit), z.string(), () => delivery.id);
      if (first !== delivery.id || tried.includes(commit)) return;
      const { followUps } = config.pullRequests;
      if (tried.length >= followUps) {
        const text = `${codeSpan(failure.name)} is still red after ${plural(followUps, 'follow-up')}, the most that \`pullRequests.followUps\` allows. Comment ${RERUN} with guidance, or take the branch over.`;
        return reply(intake, pull.number, text, 'follow-ups');
      }
      await admit(intake, { subject, thread: pull.number, followUp: { commit, failure } });
      await state.cases.update(delivery.repositoryId, caseId, { followedUp: [...tried, commit] });
    },
  );
}
