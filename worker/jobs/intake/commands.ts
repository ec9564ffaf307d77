import type { Failure, RepairJob } from '../../../src/domain/job.ts';
import { plural } from '../../../src/domain/text.ts';
import { describeCi, listCommitRuns } from '../../../src/github/actions.ts';
import { isSignatureCheck, mayBeRed } from '../../../src/github/ci-names.ts';
import { acknowledge } from '../../../src/github/comments.ts';
import { caseIdOfPull, getPull, listOpenPulls, type Pull } from '../../../src/github/pulls.ts';
import type { OpenRun } from '../../../src/queue/open-runs.ts';
import { enqueueReadiness } from '../../../src/queue/readiness.ts';
import { redRunOf } from '../../../src/webhooks/ci-events.ts';
import type { TriggerOf } from '../../../src/webhooks/trigger.ts';
import { paragraphs } from '../../report/parts.ts';
import { cancelRuns } from '../cancel.ts';
import { admit } from './admit.ts';
import { takeApply } from './apply.ts';
import { findCauses, UNKNOWN_FAILURE } from './causes.ts';
import { cloneOf, type Intake, reply } from './intake.ts';
import { subjectOfCase } from './own-case.ts';
import { configOrDefault, explainSignatureCheck } from './red-ci.ts';
import { declinesUnseen } from './seen-commit.ts';

type Request = NonNullable<RepairJob['request']>;

const HELP = `| Comment | What it does |
|---|---|
| \`/agent-fix\` | Repairs this issue, or this pull request's red CI |
| \`/agent-fix WORDS\` | On a pull request, makes the change or answers the question |
| \`/agent-fix rerun [guidance]\` | Tries again; on our pull request, reads the reviews and adds a commit |
| \`/agent-fix apply\` | Puts our fix straight on the red branch, and closes our pull request; pushes a fix that is held |
| \`/agent-fix update\` | Brings our pull request up to date with its target, and proves it again |
| \`/agent-fix verify\` | Proves or refuses this pull request, whoever wrote it |
| \`/agent-fix ci\` | Says which of this repository's CI jobs can be replayed |
| \`/agent-fix stop\` | Cancels the runs here, queued ones too |
| \`/agent-fix status\` | Says what is running here |

The \`agent-fix\` label on an issue or a pull request starts a repair too. Only people with write access are heard.`;

async function runsOn({ state, delivery }: Intake, number: number, pull: Pull | null): Promise<OpenRun[]> {
  const runs = await state.runs.list(delivery.installationId, delivery.repositoryId);
  return runs.filter((run) => run.threads.includes(number) || (pull && run.caseId === caseIdOfPull(pull)));
}

async function stop(intake: Intake, number: number, pull: Pull | null): Promise<void> {
  await intake.state.runs.markStopped(intake.delivery.repositoryId, number, intake.delivery.receivedAt);
  const runs = await runsOn(intake, number, pull);
  if (runs.length === 0) return reply(intake, number, 'Nothing is running here now.');
  return cancelRuns(intake, runs, 'A maintainer stopped the run.');
}

async function tellStatus(intake: Intake, number: number, pull: Pull | null): Promise<void> {
  const runs = await runsOn(intake, number, pull);
  const states = await Promise.all(runs.map((run) => intake.state.queues.repair.getJobState(run.runId)));
  const active = states.filter((state) => state === 'active').length;
  const shown = pull ?? (await listOpenPulls(intake.github)).find((open) => caseIdOfPull(open) === `issue-${number}`);
  const text = paragraphs(
    runs.length === 0
      ? 'Nothing is running here now.'
      : `${plural(active, 'run')} under way, ${runs.length - active} queued.`,
    shown && `CI on #${shown.number}: ${await describeCi(intake.github, shown.commit)}.`,
  );
  return reply(intake, number, text);
}

async function verify(intake: Intake, number: number, pull: Pull | null, request: Request): Promise<void> {
  if (!pull) return reply(intake, number, '`/agent-fix verify` proves a pull request. Comment it on one.');
  const caseId = caseIdOfPull(pull);
  const original = caseId ? await subjectOfCase(intake, caseId) : null;
  const check = original?.kind === 'failure' ? original.failure.check : ({ kind: 'detect' } as const);
  const { base, commit, fork } = pull;
  const subject = { kind: 'verify', pullNumber: number, base, commit, fork, check } as const;
  return admit(intake, { subject, thread: number, request: { ...request, guidance: '' } });
}

async function revise(intake: Intake, pull: Pull, caseId: string, request: Request, update?: true): Promise<void> {
  const subject = await subjectOfCase(intake, caseId);
  if (subject) return admit(intake, { subject, thread: pull.number, request: { ...request, rerun: true }, update });
  return reply(
    intake,
    pull.number,
    'The failure behind this pull request is no longer on record, so it cannot be rerun.',
  );
}

/** Someone else's pull request, a fork's too: each cause of its red CI, or else what the request describes, or whatever its tests show. */
async function repairPull(intake: Intake, pull: Pull, request: Request): Promise<void> {
  const { number, branch, commit, fork } = pull;
  const failures: Failure[] = [];
  for (const run of await listCommitRuns(intake.github, commit)) {
    if (mayBeRed(run.conclusion)) failures.push(...(await findCauses(intake, redRunOf(run), commit)));
  }
  const report = (failures.length === 0 && request.guidance) || undefined;
  if (failures.length === 0) failures.push(UNKNOWN_FAILURE);
  for (const failure of failures) {
    const subject = { kind: 'failure', branch, commit, pullNumber: number, fork, failure, report } as const;
    if (isSignatureCheck(failure.name)) await explainSignatureCheck(intake, pull, failure.name);
    else await admit(intake, { subject, thread: number, request });
  }
}

export async function takeCommand(intake: Intake, command: TriggerOf<'command'>): Promise<void> {
  const { name, number, guidance, text } = command;
  if (command.commentId && !intake.settings.dryRun) await acknowledge(intake.github, command.commentId);
  if (command.labelled && !(await configOrDefault(await cloneOf(intake))).triggers.issues) return;
  if (name === 'help') return reply(intake, number, HELP);
  if (name === 'ci') {
    const { installationId, repositoryId, repository, id: key } = intake.delivery;
    return enqueueReadiness(intake.state, { installationId, repositoryId, repository, thread: number, key });
  }
  const pull = command.onPull ? await getPull(intake.github, number) : null;
  const request = { by: command.actor, rerun: name === 'rerun', guidance, reviewThread: command.reviewThread };
  if (name === 'stop') return stop(intake, number, pull);
  if (name === 'status') return tellStatus(intake, number, pull);
  if (pull && (await declinesUnseen(intake, pull))) return;
  if (name === 'verify') return verify(intake, number, pull, request);
  if (name === 'apply') return takeApply(intake, { actor: command.actor, number, pull });
  const caseId = pull && caseIdOfPull(pull);
  if (name === 'update') {
    if (pull && caseId) return revise(intake, pull, caseId, request, true);
    return reply(intake, number, '`/agent-fix update` works on a pull request that agent-fix opened.');
  }
  if (!pull)
    return admit(intake, { subject: { kind: 'issue', number, text, labelled: false }, thread: number, request });
  return caseId ? revise(intake, pull, caseId, request) : repairPull(intake, pull, request);
}

export function takeLabel(intake: Intake, { number, text, actor }: TriggerOf<'label'>): Promise<void> {
  const request = { by: actor, rerun: false, guidance: '' };
  return admit(intake, { subject: { kind: 'issue', number, text, labelled: true }, thread: number, request });
}

export async function takeReview(intake: Intake, { number, actor, guidance }: TriggerOf<'review'>): Promise<void> {
  const pull = await getPull(intake.github, number);
  const caseId = caseIdOfPull(pull);
  if (!caseId || pull.state !== 'open') return;
  await revise(intake, pull, caseId, { by: actor, rerun: true, guidance: guidance || 'Address the review.' });
}

export async function takeButton(intake: Intake, { action, caseId, actor }: TriggerOf<'button'>): Promise<void> {
  const { state, delivery } = intake;
  if (action === 'apply') return takeApply(intake, { actor, caseId });
  if (action === 'stop') {
    const runs = await state.runs.list(delivery.installationId, delivery.repositoryId);
    const concerned = runs.filter((run) => run.caseId === caseId);
    return cancelRuns(intake, concerned, 'A maintainer stopped the run.');
  }
  const known = await state.cases.get(delivery.repositoryId, caseId);
  const request = { by: actor, rerun: true, guidance: '' };
  if (known) await admit(intake, { subject: known.subject, thread: known.thread, request });
}
