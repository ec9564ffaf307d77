import type { CheckRun, TestResult } from '../../../src/domain/check-run.ts';
import type { Step } from '../../../src/domain/plan.ts';
import type { Triage } from '../../../src/domain/triage.ts';
import type { ObservedWorkspace } from '../workspace.ts';
import type { Project } from './project.ts';

/**
 * A `hang` had to be killed, while at a `timeout` the test runner gave up by itself. `build` is any failure before the
 * project's code runs: compiling, types, lint or format.
 */
export type Symptom = 'failure' | 'hang' | 'timeout' | 'intermittent' | 'build';

/** A piece of evidence. */
export interface Item {
  /** The command that produced `text`. For a hypothesis, what it rests on. */
  heading: string;
  text: string;
  /** The most characters that it may take, when all else fits too. */
  limit: number;
  /** An inference, which is shown apart from what was observed. */
  hypothesis?: boolean;
}

/** A reason to suspect a line. A function's score is the sum of its best weight from each source. */
export interface Lead {
  file: string;
  line: number;
  /** From 0 to 1. */
  weight: number;
  source: 'stack' | 'calls' | 'name' | 'coverage' | 'runtime';
}

export interface Findings {
  items?: Item[];
  leads?: Lead[];
}

/** The runs that told how steady the failure is. */
export interface RepeatedRuns {
  runs: readonly CheckRun[];
  /** Those of `runs` that showed the failure. */
  red: readonly CheckRun[];
  /** The failing tests pass without the other tests. */
  passAlone?: boolean;
}

/** What is known of a failure when a gatherer's turn comes. */
export interface Inquiry {
  workspace: ObservedWorkspace;
  project: Project;
  run: CheckRun;
  /** The failing tests, of which the first is explained. Empty when only the exit status is known. */
  failures: readonly TestResult[];
  triage: Triage;
  repeats?: RepeatedRuns;
  symptom: Symptom;
  /** The shortest command that shows the failure. */
  step: Step;
  /** The first failing test fails only among the others, so `step` runs them all. */
  passesAlone: boolean;
  /** The limit on one run of the check. */
  timeoutMs: number;
  /** From the gatherers before this one. */
  leads: readonly Lead[];
  /** What is left of this gatherer's time. */
  remainingMs(): number;
}

export interface Gatherer {
  readonly name: string;
  readonly symptoms: readonly Symptom[];
  /** The part of the remaining time that it may spend on running the project. Absent if it only reads. */
  readonly timeShare?: number;
  gather(inquiry: Inquiry): Promise<Findings>;
}
