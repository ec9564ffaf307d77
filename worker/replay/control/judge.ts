import { failuresOf, type JobRun, type TestResult } from '../../../src/domain/check-run.ts';
import { isStaleLockfile } from '../environment/setup-failure.ts';
import { SetupFailure, type Workspace } from '../environment/workspace.ts';
import { triageText } from '../log/triage.ts';
import type { Control } from './control.ts';
import { capitalised, describeFailure, nameOf, quoted, someOf } from './describe.ts';
import { remedyFor } from './hints.ts';
import {
  compareWithCi,
  errorsInCi,
  type Likeness,
  type Report,
  showsErrorOfCi,
  stepThatFailedInCi,
  testsThatFailedInCi,
} from './likeness.ts';
import { type Obstacle, observeObstacle } from './obstacles.ts';
import { isGreen, passesStep, sameError, sameFailure, sameStep } from './same-failure.ts';

/** Whose a failure is. */
export type Judgement =
  /** `tests` are those in question, and `basis` says how that is known. */
  | { whose: 'project'; tests: TestResult[]; basis: string }
  /** What failed in CI passes here, and something else fails. */
  | { whose: 'other'; tests: TestResult[] }
  /** `inControl` means that only the control's failing too speaks against it, as it would for a flaky test. */
  | { whose: 'ours'; reason: string; inControl: boolean };

export interface Inquiry {
  /** A red run of the whole job. */
  run: JobRun;
  /** Where it ran. */
  workspace: Workspace;
  ci: Report;
  control: Control | null;
  timeoutMs: number;
  onControl?(): void | Promise<void>;
}

interface Facts extends Inquiry {
  likeness: Likeness;
  obstacle: Obstacle | null;
  /** The failed tests that may be CI's. */
  suspects: TestResult[];
}

const UNCONFIRMED = "Neither CI's log nor a green commit confirms that this is CI's own failure.";

/** How CI's failure differs from the one here. */
export function describeCi(run: JobRun, ci: Report, likeness: Likeness): string {
  if (likeness === 'green in CI') return "CI's log shows the job passing.";
  if (likeness === 'same' || likeness === 'unknown') return '';
  const step = stepThatFailedInCi(run, ci);
  const isSkippedInside = likeness === 'unreached' && step?.outcome === 'success';
  if (step && step.outcome !== 'failure' && !isSkippedInside) {
    const fate = step.outcome === 'success' ? 'passes' : 'does not run';
    return `${capitalised(nameOf(step))}, which failed in CI, ${fate} here. ${step.obstacle ?? ''}`.trim();
  }
  const tests = ci.triage?.failingTests ?? [];
  const [error] = errorsInCi(ci);
  if (likeness === 'unreached' && tests.length > 0) return `What failed in CI does not run here: ${someOf(tests)}.`;
  if (ci.ciRun?.timedOut) return 'In CI the job ran out of time.';
  if (tests.length === 0 && !error) return '';
  return `CI failed${tests.length > 0 ? ` in ${someOf(tests)}` : ''}${error ? ` with ${quoted(error, 200)}` : ''}.`;
}

function ours(
  { run, ci, likeness, obstacle }: Facts,
  finding = '',
  remedy = obstacle?.text ?? remedyFor(run),
): Judgement {
  const reason = [describeFailure(run), describeCi(run, ci, likeness), finding, remedy].filter(Boolean).join(' ');
  return { whose: 'ours', reason, inControl: finding !== '' && !obstacle && ['partly', 'unknown'].includes(likeness) };
}

/** The tests that the control does not fail, nor would: a new test that fails just as the old ones do is no news. */
function newlyFailing(tests: readonly TestResult[], control: JobRun): TestResult[] {
  const old = failuresOf(control);
  return tests.filter(({ id, message = '' }) => {
    const before = control.tests.find((test) => test.id === id);
    if (before && before.status !== 'skipped') return before.status === 'passed';
    const ranTests = control.tests.some(({ status }) => status === 'passed');
    return ranTests && !old.some((test) => sameError(test.message ?? '', message));
  });
}

/** The same step and kind of failure may be worded differently by another version of a tool. */
function mayBeReworded({ run, ci }: Facts): boolean {
  const logged = ci.triage?.failingTests ?? [];
  const isSame = stepThatFailedInCi(run, ci) === run.failedStep;
  return isSame && logged.length === 0 && !run.timedOut && triageText(run.output).kind === ci.triage?.kind;
}

/** The job, or at least the step that fails now, passes at the earlier commit. */
function afterPass(facts: Facts, basis: string): Judgement {
  const { likeness, suspects, run, ci } = facts;
  if (likeness === 'passed') return { whose: 'other', tests: testsThatFailedInCi(run, ci) };
  const mayBeCis =
    likeness === 'partly' || likeness === 'unknown' || (likeness === 'different' && mayBeReworded(facts));
  return mayBeCis ? { whose: 'project', tests: suspects, basis } : ours(facts);
}

async function byControl(facts: Facts, control: Control): Promise<Judgement | null> {
  const { run, ci, likeness, suspects } = facts;
  await facts.onControl?.();
  const now = await control.now(run);
  if (!now) return null;
  const at = `at ${control.commit.slice(0, 7)}`;
  if (isGreen(now) || passesStep(now, run)) return afterPass(facts, `It passes ${at}.`);
  const mayBeCis = likeness === 'partly' || likeness === 'unknown';
  const fresh = mayBeCis && sameStep(run, now) ? newlyFailing(suspects, now) : [];
  if (fresh.length > 0) return { whose: 'project', tests: fresh, basis: `That does not fail ${at}.` };
  const stopsSooner = run.tests.length === 0 && !run.timedOut && now.tests.some(({ status }) => status === 'passed');
  if (mayBeCis && sameStep(run, now) && stopsSooner)
    return { whose: 'project', tests: [], basis: `The step gets as far as its tests ${at}.` };
  if (!control.wasGreenInCi) return null;

  const then = await control.onItsDay(run);
  if (then && isGreen(then)) {
    const day = control.date.slice(0, 10);
    const basis = `It passes ${at} with the dependencies of ${day}, and not with today's.`;
    return mayBeCis ? { whose: 'project', tests: suspects, basis } : ours(facts, basis, `Try --as-of ${day}.`);
  }
  // A flaky test, or one that depends on the date, fails at the green commit with CI's very error.
  if (likeness === 'partly' && suspects.length > 0 && !run.timedOut && showsErrorOfCi(run, ci)) return null;
  const finding = `${at}, where CI passed it, so the fault is in our environment.`;
  if (sameFailure(run, now)) return ours(facts, `The job fails in the same way ${finding}`);
  // What stops the green commit is the thing to remedy. The later commit may fail sooner, for a reason of its own.
  return ours(facts, `The job fails too ${finding} At that commit: ${describeFailure(now)}`, remedyFor(now));
}

function withoutControl(facts: Facts): Judgement {
  const { run, ci, likeness, obstacle, suspects } = facts;
  if (likeness === 'passed') return { whose: 'other', tests: testsThatFailedInCi(run, ci) };
  if (likeness !== 'partly' && likeness !== 'unknown') return ours(facts);
  const basis = likeness === 'partly' ? '' : UNCONFIRMED;
  if (likeness === 'partly' && showsErrorOfCi(run, ci)) return { whose: 'project', tests: suspects, basis };
  if (!obstacle) return failsToInstall(run) ? ours(facts) : { whose: 'project', tests: suspects, basis };
  const clear = obstacle.tests ? suspects.filter((test) => !obstacle.tests?.includes(test)) : [];
  return clear.length > 0 ? { whose: 'project', tests: clear, basis } : ours(facts);
}

/** A lockfile that does not match its manifest fails on any machine. Other failed installs need a witness. */
function failsToInstall({ failedStep, command, output }: JobRun): boolean {
  if (failedStep?.phase !== 'install') return false;
  return !isStaleLockfile(new SetupFailure('', command, output));
}

/** Tells CI's failure from one of ours: by CI's log, then by the control run, then by what the sandbox was seen to lack. */
export async function judge(inquiry: Inquiry): Promise<Judgement> {
  const { run, workspace, ci, control, timeoutMs } = inquiry;
  const likeness = compareWithCi(run, ci);
  const failures = failuresOf(run);
  const named = testsThatFailedInCi(run, ci).filter((test) => failures.includes(test));
  const suspects = named.length > 0 ? named : failures;
  if (likeness === 'same') return { whose: 'project', tests: suspects, basis: "CI's log shows the same failure." };

  const facts = { ...inquiry, likeness, suspects, obstacle: await observeObstacle(run, workspace, timeoutMs) };
  const unaided = withoutControl(facts);
  // A parent that nobody vouches for can clear a doubt by passing, and proves nothing by failing.
  const isWorthARun = control && (control.wasGreenInCi || (unaided.whose === 'ours' && likeness !== 'green in CI'));
  return (isWorthARun ? await byControl(facts, control) : null) ?? unaided;
}
