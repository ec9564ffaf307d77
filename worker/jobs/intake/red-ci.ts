import { type Config, DEFAULT_CONFIG } from '../../../src/domain/config.ts';
import { UsageError } from '../../../src/domain/errors.ts';
import { caseIdOf, caseIdOfBranch, type Failure, type SubjectOf } from '../../../src/domain/job.ts';
import { codeSpan } from '../../../src/domain/markdown.ts';
import { isSignatureCheck } from '../../../src/github/ci-names.ts';
import { findPull, listOpenPulls, type Pull } from '../../../src/github/pulls.ts';
import type { TriggerOf } from '../../../src/webhooks/trigger.ts';
import { triageText } from '../../replay/log/triage.ts';
import type { Clone } from '../clone.ts';
import { RERUN } from '../ending.ts';
import { admit } from './admit.ts';
import { sameFailureOnBase } from './base-failure.ts';
import { cancelSuperseded } from './cancellations.ts';
import { findCauses } from './causes.ts';
import { followUp, isOriginalFailure } from './follow-up.ts';
import { cloneOf, type Intake, reply } from './intake.ts';

interface RedCommit {
  branch: string;
  commit: string;
  pull: Pull | null;
  config: Config;
}

export function explainSignatureCheck(intake: Intake, pull: Pull, name: string): Promise<void> {
  const remedy = caseIdOfBranch(pull.branch)
    ? 'For a DCO, set `pullRequests.signOff: true` in `.github/agent-fix.yml`. For a CLA, exempt the App.'
    : 'For a DCO, the author runs `git rebase --signoff` and pushes again. For a CLA, the author signs it from the link on the check.';
  const text = `${codeSpan(name)} is red because it waits for a person's signature. No patch can give that, so nothing was changed. ${remedy}`;
  return reply(intake, pull.number, text, 'signature');
}

/** A mistake in the settings is reported by the run, which has a comment to say it in. */
export function configOrDefault(clone: Clone): Promise<Config> {
  return clone.config().catch((error: unknown) => {
    if (error instanceof UsageError) return DEFAULT_CONFIG;
    throw error;
  });
}

/** Null when the commit is no longer its branch's latest, or the repository has turned the trigger off. */
async function locate(
  intake: Intake,
  branch: string,
  commit: string,
  trigger: keyof Config['triggers'],
): Promise<RedCommit | null> {
  const clone = await cloneOf(intake);
  if ((await clone.tip(branch)) !== commit) return null;
  const config = await configOrDefault(clone);
  if (!config.triggers[trigger]) return null;
  await cancelSuperseded(intake, branch, commit);
  const pull = branch === clone.defaultBranch ? null : await findPull(intake.github, branch);
  const dryRun = config.dryRun || intake.settings.dryRun;
  return { branch, commit, pull: pull?.state === 'open' ? pull : null, config: { ...config, dryRun } };
}

async function takeFailure(
  intake: Intake,
  { branch, commit, pull, config }: RedCommit,
  failure: Failure,
): Promise<void> {
  if (isSignatureCheck(failure.name)) return pull ? explainSignatureCheck(intake, pull, failure.name) : undefined;
  const ownCase = caseIdOfBranch(branch);
  const unmended = ownCase !== null && (await isOriginalFailure(intake, ownCase, failure));
  const onBase = pull && !unmended && (await sameFailureOnBase(intake, pull.base, failure));
  if (pull && onBase) {
    await admit(intake, { subject: onBase });
    const text = `${codeSpan(failure.name)} fails in the same way on ${codeSpan(pull.base)}, so this pull request is not the cause. It is taken up there, once; when that branch is green, merge it into this one. To repair it here instead, comment ${RERUN}.`;
    return reply(intake, pull.number, text, `on-base ${caseIdOf(onBase)}`);
  }
  if (ownCase) return pull ? followUp(intake, { caseId: ownCase, pull, config, commit, failure }) : undefined;
  const subject: SubjectOf<'failure'> = {
    kind: 'failure',
    branch,
    commit,
    pullNumber: pull?.number,
    fork: false,
    failure,
  };
  return admit(intake, { subject, thread: pull?.number });
}

export async function takeRedRun(intake: Intake, { branch, commit, run }: TriggerOf<'red-run'>): Promise<void> {
  const red = await locate(intake, branch, commit, 'actions');
  if (!red) return;
  for (const failure of await findCauses(intake, run, commit)) await takeFailure(intake, red, failure);
}

export async function takeRedCheck(intake: Intake, trigger: TriggerOf<'red-check'>): Promise<void> {
  const { commit, name, url, output } = trigger;
  // A fork's commit is on no branch of ours, and its check may name a branch of the fork.
  const pull = (await listOpenPulls(intake.github)).find((open) => open.commit === commit);
  if (pull?.fork && isSignatureCheck(name)) {
    const { triggers } = await configOrDefault(await cloneOf(intake));
    return triggers.otherCi ? explainSignatureCheck(intake, pull, name) : undefined;
  }
  const branch = trigger.branch ?? (pull && !pull.fork ? pull.branch : null);
  const red = branch && (await locate(intake, branch, commit, 'otherCi'));
  const triage = output.trim() ? triageText(output) : undefined;
  if (red) await takeFailure(intake, red, { name, url, check: { kind: 'detect' }, triage });
}
