import type { Failure } from '../../../src/domain/job.ts';
import type { Task } from '../../../src/domain/task.ts';
import { clip } from '../../../src/domain/text.ts';
import { readReviews } from '../../../src/github/feedback.ts';
import type { Pull } from '../../../src/github/pulls.ts';
import type { Case } from '../../../src/queue/cases.ts';
import { isAncestor } from '../../replay/environment/store.ts';
import { paragraphs } from '../../report/parts.ts';
import type { Run } from '../context.ts';
import { lastGreen, taskAt } from '../task.ts';
import type { Standing } from './standing.ts';

const LONGEST_REPORT = 8000;

/** Our open pull request and its target branch, as a run finds them. */
export interface Situation {
  pull: Pull;
  known: Case | null;
  tip: string;
  base: string;
  /** Set when the run is to bring the pull request up to date. */
  merge?: Standing;
}

/** The commit against which the pull request's whole change is proven. */
async function provenBase({ clone }: Run, { known, tip, base, merge }: Situation): Promise<string> {
  if (merge) return base;
  const forkPoint = await clone.read('merge-base', base, tip);
  // A fix that needs the base merged in was proven on that merge, which lies past the fork point.
  const provenOn = known?.provenOn ?? forkPoint;
  const stillHolds =
    (await isAncestor(clone.repository, forkPoint, provenOn)) && (await isAncestor(clone.repository, provenOn, tip));
  return stillHolds ? provenOn : forkPoint;
}

function requestOf({ job: { request, followUp, update } }: Run): string {
  if (followUp)
    return `The CI job "${followUp.failure.name}" failed on this pull request.\n${followUp.failure.triage?.excerpt ?? ''}`.trim();
  return request && !update ? request.guidance || 'Try again, and address the reviews.' : '';
}

/** The task for one more commit on our pull request. Its proof covers the whole change, against the original check. */
export async function revisionTask(run: Run, situation: Situation): Promise<Task> {
  const { pull, known, tip, merge } = situation;
  const commit = await provenBase(run, situation);
  const request = requestOf(run);
  const guidance = request ? paragraphs(request, await readReviews(run.github, pull.number)) : undefined;
  const patch = await run.clone.repository.diff(commit, merge?.tree ?? tip);
  const conflicts = merge?.conflicts ?? [];
  const runId = known?.lastRunId ?? run.job.runId;
  const onlyMoves = request === '' && conflicts.length === 0;
  return {
    ...(await taskAt(run, commit)),
    rerun: { runId, guidance, patch },
    revision: { title: pull.title, request, conflicts },
    earlierFix: { runId: known?.published?.runId ?? runId, patch: onlyMoves ? patch : undefined },
  };
}

/** A check of the title judges nothing that a checkout holds, and another CI system's job cannot be run here. */
export function canReplay({ check, name, triage }: Failure, { title }: Pull): boolean {
  const aboutTitle = /\btitle\b|semantic.(pr|pull)/i.test(name) || Boolean(triage?.excerpt.includes(`"${title}"`));
  return check.kind === 'workflow' && !aboutTitle;
}

/** CI failed on our own commit, so that commit is repaired like any red one, and the job that failed is what is proven. */
export async function followUpTask(run: Run, whole: Task, { pull, tip }: Situation, failure: Failure): Promise<Task> {
  const { issue, rerun, revision, earlierFix, goodCommit, goodAt, ...common } = whole;
  const pullRequest = paragraphs(
    pull.title,
    issue && `It fixes this report:\n${clip(issue, LONGEST_REPORT)}`,
    whole.background?.pullRequest,
  );
  return {
    ...common,
    ...(await lastGreen(run, failure, pull.base, tip)),
    commit: tip,
    changeBase: whole.commit,
    check: failure.check,
    triage: failure.triage,
    background: { ...whole.background, pullRequest },
  };
}
