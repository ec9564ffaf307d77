import type { ProofRun } from './proof.ts';

interface Meaning {
  /** What was run, for a reviewer. */
  title: string;
  /** Left out where either result is in order. */
  hoped?: 'passed' | 'failed';
  /** What each result shows. */
  passed?: string;
  failed?: string;
}

const PHASES = {
  before: { title: 'Without the patch', passed: 'no existing check shows the problem', failed: 'this is the failure' },
  'before, again': {
    title: 'What failed, again without the patch',
    hoped: 'failed',
    failed: 'the failure is no accident',
  },
  after: { title: 'The whole job with the patch, on a clean checkout', hoped: 'passed' },
  'after, again': { title: 'The whole job with the patch, once more', hoped: 'passed' },
  install: { title: 'Installing with the patch', hoped: 'passed' },
  control: {
    title: 'At a commit where CI was green',
    passed: 'so this sandbox is not at fault',
    failed: 'so that failure comes from this sandbox',
  },
  alone: { title: 'A failing test by itself, to see whether it is refused a host' },
  retry: { title: 'What failed with the patch, again', hoped: 'passed' },
  'retry at the base': { title: 'The same tests without the patch' },
  'one command': { title: 'One command of the job, with the patch', hoped: 'passed' },
  'one command at the base': { title: 'That command without the patch' },
  'rest of the job': { title: 'The rest of the job, with the patch', hoped: 'passed' },
  'rest of the job at the base': { title: 'The rest of the job, without the patch' },
  'new tests, old source': {
    title: "The patch's tests on the old code",
    hoped: 'failed',
    failed: 'they tell the old code from the new',
  },
  'old tests, new source': { title: 'The original tests and settings on the new code', hoped: 'passed' },
  repeat: { title: 'What was fixed, again', hoped: 'passed' },
  'repeat at the base': { title: 'Unsteady tests without the patch' },
  'runner hidden': { title: 'With the signs of a test run hidden from the code', hoped: 'passed' },
  'wrong expectation': {
    title: 'With a wrong expected value put into the test',
    hoped: 'failed',
    failed: 'the test can still fail',
  },
  'edit taken back': {
    title: 'With one edit taken back',
    failed: 'the edit is needed',
    passed: 'what ran does not need the edit',
  },
  'source taken back': {
    title: 'With the whole source change taken back',
    hoped: 'failed',
    failed: 'these runs do see edits to the source',
  },
  'guard removed at the base': {
    title: 'The old code without a guard that the patch removes',
    hoped: 'failed',
    failed: 'a test covers that case',
    passed: 'no test covers that case',
  },
  'without the wait': { title: 'With a new wait or retry set to nothing', hoped: 'passed' },
  'without the time limit': {
    title: 'With a new time limit made endless',
    hoped: 'passed',
    passed: 'it waits for an event, not for the clock',
  },
  mutant: {
    title: 'With a changed line altered on purpose',
    failed: 'the tests notice',
    passed: 'the tests do not notice, so the second reviewer was told',
  },
  'other job': { title: 'Another CI job, with the patch', hoped: 'passed' },
  'other job at the base': { title: 'That job without the patch' },
  'challenge, survey': { title: 'The check with the patch, to learn how its tests are started' },
  'challenge, after': { title: "A second model's tests, with the patch", hoped: 'passed' },
  'challenge, again': { title: "A second model's tests, once more", hoped: 'passed' },
  'challenge, before': { title: "A second model's tests, without the patch" },
} as const satisfies Record<string, Meaning>;

export type Phase = keyof typeof PHASES;

/** As stored traces may have them. */
const FORMER_NAMES: Readonly<Record<string, Phase>> = { canary: 'wrong expectation', 'in disguise': 'runner hidden' };

export function meaningOf({ phase }: Pick<ProofRun, 'phase'>): Meaning {
  const meanings: Readonly<Record<string, Meaning>> = PHASES;
  return meanings[FORMER_NAMES[phase] ?? phase] ?? { title: phase };
}

export function outcomeOf({ outcome, exitCode }: ProofRun): NonNullable<ProofRun['outcome']> {
  return outcome ?? (exitCode === 0 ? 'passed' : 'failed');
}

/** Whether the run went against the patch. */
export function isSetback(run: ProofRun): boolean {
  const { hoped } = meaningOf(run);
  return hoped !== undefined && (hoped === 'passed') !== (outcomeOf(run) === 'passed');
}

/** What the run showed and whether that was hoped for, as in "Failed, as it should: the test can still fail". */
export function describeOutcome(run: ProofRun): string {
  const meaning = meaningOf(run);
  const outcome = outcomeOf(run);
  const word = { passed: 'Passed', failed: 'Failed', 'timed out': 'Ran out of time' }[outcome];
  const judgement = isSetback(run) ? ', and should not have' : ', as it should';
  const shows = outcome === 'passed' ? meaning.passed : meaning.failed;
  return `${word}${meaning.hoped ? judgement : ''}${shows ? `: ${shows}` : ''}`;
}

/** Runs in a row that had the same purpose and result, together. */
export function groupRuns(runs: readonly ProofRun[]): [ProofRun, ...ProofRun[]][] {
  const groups: [ProofRun, ...ProofRun[]][] = [];
  const keyOf = (run: ProofRun): string => [run.phase, run.subject, run.command, outcomeOf(run)].join('\0');
  for (const run of runs) {
    const last = groups.at(-1);
    if (last && keyOf(last[0]) === keyOf(run)) last.push(run);
    else groups.push([run]);
  }
  return groups;
}
