import { codeSpan } from '../../../src/domain/markdown.ts';
import { listJobs } from '../../../src/github/actions.ts';
import { findIssue } from '../../../src/github/issues.ts';
import { caseIdOfPull, getPull, type Pull } from '../../../src/github/pulls.ts';
import { trackedPulls, trackPull, untrackPull } from '../../../src/queue/open-pulls.ts';
import type { TriggerOf } from '../../../src/webhooks/trigger.ts';
import { isAncestor } from '../../replay/environment/store.ts';
import { retire, wasFlaky } from '../pulls/retire.ts';
import { needsUpdate, standingOf } from '../pulls/standing.ts';
import { admit } from './admit.ts';
import { cloneOf, type Intake, isDryRun } from './intake.ts';
import { subjectOfCase } from './own-case.ts';

// Keeps our open pull requests mergeable, and closes those that have lost their purpose.

async function ownPulls({ state, delivery, github }: Intake, base?: string): Promise<Pull[]> {
  const numbers = await trackedPulls(state.redis, delivery.repositoryId, base);
  return Promise.all(numbers.map((number) => getPull(github, number)));
}

async function retireIt(intake: Intake, pull: Pull, why: string): Promise<void> {
  await retire(intake.github, pull, why, await isDryRun(intake));
}

export async function lookAfter(intake: Intake, pull: Pull): Promise<void> {
  const { state, delivery } = intake;
  const caseId = caseIdOfPull(pull);
  if (!caseId) return;
  if (pull.state === 'open') await trackPull(state.redis, delivery.repositoryId, pull);
  else await untrackPull(state.redis, delivery.repositoryId, pull.number);
  if (pull.state === 'merged' || (pull.state === 'closed' && pull.retired)) return;

  const clone = await cloneOf(intake);
  const target = await clone.tip(pull.base);
  // GitHub closes such a pull request itself, but says nothing of why, and we would take that for a no.
  if (target === null) return retireIt(intake, pull, `Its target branch, ${codeSpan(pull.base)}, is gone.`);
  if (pull.state !== 'open') return;
  const [tip, base] = [await clone.fetch(pull.commit), await clone.fetch(target)];
  if (await isAncestor(clone.repository, tip, base)) return;
  const standing = await standingOf(clone, await state.cases.get(delivery.repositoryId, caseId), tip, base);
  if (standing.kind === 'absorbed') return retireIt(intake, pull, `${codeSpan(pull.base)} has this change already.`);
  const subject = needsUpdate(standing) && (await subjectOfCase(intake, caseId));
  if (subject) await admit(intake, { subject, thread: pull.number, update: true });
}

export async function lookAfterPullsInto(intake: Intake, branch: string): Promise<void> {
  for (const pull of await ownPulls(intake, branch)) await lookAfter(intake, pull);
}

export async function retireForIssue(intake: Intake, number: number): Promise<void> {
  const pull = (await ownPulls(intake)).find((own) => own.state === 'open' && caseIdOfPull(own) === `issue-${number}`);
  if (pull && (await findIssue(intake.github, number))?.open === false)
    await retireIt(intake, pull, `#${number} was closed.`);
}

/** The job that we set out to fix has passed without us, on a later commit that is still its branch's latest. */
export async function takeGreenRun(intake: Intake, { branch, commit, run }: TriggerOf<'green-run'>): Promise<void> {
  const { state, delivery, github } = intake;
  for (const pull of await ownPulls(intake, branch)) {
    const known = await state.cases.get(delivery.repositoryId, caseIdOfPull(pull) ?? '');
    if (pull.state !== 'open' || known?.subject.kind !== 'failure' || known.subject.commit === commit) continue;
    const { name, check, run: red } = known.subject.failure;
    if (check.kind !== 'workflow' || check.event !== run.event || red?.workflowId !== run.workflowId) continue;
    if (await wasFlaky(intake, known)) continue;
    const passed = (await listJobs(github, run))?.some((job) => job.name === name && job.conclusion === 'success');
    if (!passed || (await (await cloneOf(intake)).tip(branch)) !== commit) continue;
    await retireIt(
      intake,
      pull,
      `${codeSpan(name)} now passes on ${codeSpan(branch)}, at ${commit}, without this fix.`,
    );
  }
}
