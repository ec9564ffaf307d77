import type { Sandbox } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import type { Lacking } from './lacking.ts';

/** A failing step, and the sandbox in which it can be run again. */
export interface ProbeSite {
  readonly sandbox: Sandbox;
  readonly env: Readonly<Record<string, string>>;
  readonly step: Step;
  /** The plan's build steps. */
  readonly builds: readonly Step[];
  /** Runs a step in the time that is left. */
  run(step: Step): Promise<unknown>;
}

export interface CoveredLine {
  file: string;
  line: number;
}

/** For a language whose own tools measure coverage. */
export interface CoverageProfile {
  /** The step, made to write a profile to this file. */
  measured(site: ProbeSite, file: string): Step;
  linesIn(profile: string, files: readonly string[]): CoveredLine[];
}

/** A way to build programs so that they report a kind of fault themselves. */
export interface Detector {
  /** As a person would pass it to the compiler. */
  readonly flag: string;
  /** Builds, and gives the failing step as it then has to run. */
  build(site: ProbeSite): Promise<Step>;
  /** Empty when the output holds no report. */
  reportIn(output: string): string;
}

/** A stack that a runtime printed. Each `place` is the text that names the file and line. */
export interface PrintedStack {
  title: string;
  frames: { name: string; place: string }[];
}

/** How a failing program is watched while it runs. With `preload`, its `guest/preload.sh` does that by itself. */
export interface Probes {
  readonly coverage: 'preload' | CoverageProfile | Lacking;
  /** For values at a failure. A function gives the step as it has to run instead. */
  readonly values: 'preload' | ((site: ProbeSite) => Step) | Lacking;
  /** Builds what its preload needs, when the project has any file of this language. */
  prepare?(site: ProbeSite): Promise<void>;
  /** Builds again so that stacks, or also values, can be read, and gives the failing step as it then has to run. */
  withDebugInfo?(site: ProbeSite, forValues: boolean): Promise<Step>;
  /** What its runtime prints when it is told to quit, read into stacks or as it stands. */
  stacksIn?(output: string): PrintedStack[];
  dumpIn?(output: string): string;
  readonly raceDetector?: Detector;
  readonly sanitizer?: Detector;
}

/** From the first line that matches `start` up to the next that matches `end`. Empty if none does. */
export function sectionOf(output: string, start: RegExp, end: RegExp): string {
  const lines = output.split('\n');
  const first = lines.findIndex((line) => start.test(line));
  if (first < 0) return '';
  const after = lines.findIndex((line, index) => index > first && end.test(line));
  return lines.slice(first, after < 0 ? undefined : after).join('\n');
}
