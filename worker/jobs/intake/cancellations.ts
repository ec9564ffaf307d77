import { codeSpan } from '../../../src/domain/markdown.ts';
import { findIssue } from '../../../src/github/issues.ts';
import { caseIdOfPull, getPull } from '../../../src/github/pulls.ts';
import type { TriggerOf } from '../../../src/webhooks/trigger.ts';
import { cancelRuns, openRunsWhere } from '../cancel.ts';
import { recordFate } from '../life.ts';
import { cloneOf, type Intake } from './intake.ts';
import { lookAfter, lookAfterPullsInto, retireForIssue } from './upkeep.ts';

// Webhooks come out of order, so each of these asks GitHub how things stand now.

export async function takeWithdrawal(intake: Intake, { number }: TriggerOf<'withdrawn'>): Promise<void> {
  const { github, delivery } = intake;
  const runs = await openRunsWhere(
    intake,
    delivery,
    ({ subject }) => subject.kind === 'issue' && subject.number === number,
  );
  await retireForIssue(intake, number);
  if (runs.length === 0) return;
  const issue = await findIssue(github, number);
  if (!issue?.open) return cancelRuns(intake, runs, 'The issue was closed.');
  if (issue.unlabelled) await cancelRuns(intake, runs, 'The label was removed.');
}

export async function takePullChange(intake: Intake, { number }: TriggerOf<'pull-changed'>): Promise<void> {
  const { github, delivery, state } = intake;
  const pull = await getPull(github, number);
  if (caseIdOfPull(pull)) await recordFate(intake, delivery, number, pull.state);
  await lookAfter(intake, pull);
  if (pull.state !== 'open') {
    const runs = await state.runs.list(delivery.installationId, delivery.repositoryId);
    const concerned = runs.filter((run) => run.threads.includes(number));
    return cancelRuns(intake, concerned, `Pull request #${number} was ${pull.state}.`);
  }
  const stale = await openRunsWhere(intake, delivery, ({ subject, thread }) => {
    return (
      subject.kind !== 'issue' && subject.pullNumber === number && thread === number && subject.commit !== pull.commit
    );
  });
  await cancelRuns(intake, stale, 'A newer commit was pushed to this pull request.');
}

/** A run that revises our own pull request is not made stale by a push to the branch that it targets. */
export async function cancelSuperseded(intake: Intake, branch: string, tip: string | null): Promise<void> {
  const stale = await openRunsWhere(intake, intake.delivery, ({ subject, request, followUp, update }) => {
    if (subject.kind !== 'failure' || subject.fork || request?.rerun || followUp || update) return false;
    return subject.branch === branch && subject.commit !== tip;
  });
  await cancelRuns(intake, stale, `A newer commit was pushed to ${codeSpan(branch)}.`);
}

export async function takePush(intake: Intake, { branch }: TriggerOf<'push'>): Promise<void> {
  const onBranch = await openRunsWhere(intake, intake.delivery, ({ subject }) => {
    return subject.kind === 'failure' && subject.branch === branch;
  });
  if (onBranch.length > 0) await cancelSuperseded(intake, branch, await (await cloneOf(intake)).tip(branch));
  await lookAfterPullsInto(intake, branch);
}
