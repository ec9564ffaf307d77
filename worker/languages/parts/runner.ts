import type { Sandbox } from '../../../sandbox/sandbox.ts';
import type { Invocation } from '../../../src/domain/check-run.ts';
import type { Step } from '../../../src/domain/plan.ts';
import type { JunitCase } from './junit-xml.ts';
import type { Entry, Report } from './report.ts';

/** A test to run again. Without a selector it stands for its whole file or unit. */
export interface Target {
  /** Relative to the runner's working folder. */
  file?: string;
  unit?: string;
  selector?: string;
}

export interface FinishedStep {
  sandbox: Sandbox;
  step: Step;
  /** The files in the checkout that the step wrote, as absolute paths. */
  written: readonly string[];
}

/** One test runner. Most have a reporter in `guest/`, which writes the format that `report.ts` reads. */
export interface Runner {
  readonly name: string;
  /** The command lines that run just these tests, without coverage and without the project's scripts. */
  focus(invocation: Invocation, targets: readonly Target[]): string[][];
  /** The folder of the interpreter that ran it, where that may not be the first on `PATH`. */
  interpreterFolder?(invocation: Invocation): string;
  /** Whether what the check wrote before it was only a copy of the project, which its language's preload sees past. */
  ranOnCopy?(invocation: Invocation): boolean;
  /** For a runner whose wrapper has it write JUnit XML, to the report's own path with `.xml` added. */
  entriesOf?(cases: readonly JunitCase[], report: Report, output: string): Entry[];
  /** For a runner that takes no reporter: reads the reports that it left behind. */
  collect?(finished: FinishedStep): Promise<Report[]>;
}
