import type { JobRun, TestResult } from '../../../src/domain/check-run.ts';
import type { Reproduction } from '../../../src/domain/reproduction.ts';
import { listSome, plural } from '../../../src/domain/text.ts';
import { capitalised, describeFailure, errorClause, namesOf, someOf, subjectOf } from '../control/describe.ts';
import { describeCi, type Judgement } from '../control/judge.ts';
import type { Report } from '../control/likeness.ts';
import { failedStepOf, isRed } from '../control/same-failure.ts';
import type { Repeats } from './repeats.ts';

/** What passed or failed, how often, and with what error. */
function countsOf(tests: readonly TestResult[], { runs, red, passAlone }: Repeats, isFlaky: boolean): string {
  const [first] = runs;
  if (!first) throw new Error('A summary needs a run');
  const [failed] = red;
  const step = subjectOf(failed && failed !== first ? failed : first);
  const hasName = failedStepOf(first) !== undefined && step.startsWith('the step');
  const subject = tests.length > 0 ? `${someOf(namesOf(tests))}${hasName ? ` in ${step}` : ''}` : capitalised(step);
  const total = plural(runs.length, 'run');
  if (!failed) return `${subject} passed in ${runs.length} of ${total}.`;
  const verb = red.every((run) => run.timedOut) ? 'ran out of time' : 'failed';
  const { refused } = first.network;
  return [
    `${subject} ${verb} in ${red.length} of ${total}${errorClause(failed, tests)}.`,
    isFlaky && 'So the failure is flaky.',
    passAlone && 'Run without the other tests, it passes: the failure depends on what runs before it.',
    refused.length > 0 && `The sandbox refused access to ${listSome(refused)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export interface Findings {
  /** The first run. */
  run: JobRun;
  ci: Report;
  judgement: Judgement;
  outcome: Reproduction['outcome'];
  tests: readonly TestResult[];
  repeats: Repeats;
  setAside: readonly string[];
}

export function summaryOf({ run, ci, judgement, outcome, tests, repeats, setAside }: Findings): string {
  if (outcome === 'not_reproduced' && isRed(run) && tests.length === 0) {
    return `${describeCi(run, ci, ci.triage ? 'passed' : 'unknown')} ${describeFailure(run)} That is set aside.`.trim();
  }
  const isTooSlow = outcome === 'not_reproduced' && ci.ciRun?.timedOut;
  return [
    countsOf(tests, repeats, outcome === 'flaky'),
    outcome === 'reproduced' && judgement.whose === 'project' && judgement.basis,
    isTooSlow && `In CI the job ran out of time; here its checks took ${Math.round(run.durationMs / 1000)} s.`,
    setAside.length > 0 && `What fails here and did not fail in CI: ${someOf(setAside)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
