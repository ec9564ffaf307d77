import path from 'node:path/posix';
import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import { UsageError } from '../../../src/domain/errors.ts';
import type { Plan, Service, Step } from '../../../src/domain/plan.ts';
import { oneLine } from '../../../src/domain/text.ts';
import type { CiLog, LoggedStep } from './ci-log.ts';
import { OUTER_WORKSPACE } from './contexts.ts';
import { asLiteral, textOf, Unknown, type Value, type Values } from './expressions.ts';
import type { Purpose } from './phases.ts';
import type { WorkflowFiles } from './workflow-files.ts';

const MAX_STEPS = 1000;

/** A step before it has a phase. */
export interface DraftStep {
  step: Omit<Step, 'phase'>;
  /** `action` is a JavaScript action, of which nothing can be read. */
  purpose: Purpose | 'action';
  /** The job's own step that it is or is part of, by its place and by the name that GitHub shows. */
  origin: { index: number; title: string };
  logged?: LoggedStep;
}

/** A plan in the making. */
export class Draft {
  /** Those of the repository under repair. */
  readonly files: WorkflowFiles;
  readonly log: CiLog | undefined;
  /** The runner's own variables, which the `env` context does not show. */
  runnerEnv: Record<string, string> = {};
  /** The job's variables. */
  readonly env: Values = {};
  /** What the log showed expressions to be worth, by their text. */
  readonly learned = new Map<string, string>();
  readonly steps: DraftStep[] = [];
  readonly services: Service[] = [];
  readonly skipped: Plan['skipped'] = [];
  readonly differences = new Set<string>();
  /** Where CI puts the repository within its workspace. */
  checkoutPath = '.';
  /** The job is run for another that needs its artifacts. */
  keepsArtifacts = false;

  #visited = 0;
  #nextLogged = 0;

  constructor(files: WorkflowFiles, log?: CiLog) {
    this.files = files;
    this.log = log;
  }

  get workspace(): string {
    return this.checkoutPath === '.' ? CHECKOUT : OUTER_WORKSPACE;
  }

  countStep(): void {
    if (++this.#visited <= MAX_STEPS) return;
    throw new UsageError(`The job expands to more than ${MAX_STEPS} steps.`, 'Use fewer nested composite actions.');
  }

  skip(step: string, reason: string): void {
    this.skipped.push({ step, reason });
  }

  /** The next step in the log that `fits`. Null when CI passed this point without running one; else unknown. */
  takeLogged(fits: (step: LoggedStep) => boolean): LoggedStep | null | undefined {
    const steps = this.log?.steps ?? [];
    const found = steps.findIndex((step, index) => index >= this.#nextLogged && fits(step));
    if (found === -1)
      return this.log?.whole && steps.slice(this.#nextLogged).some(({ failed }) => failed) ? null : undefined;
    this.#nextLogged = found + 1;
    return steps[found];
  }

  /** A value as text. What run time will tell stays an expression; what nothing can tell is guessed, and noted. */
  text(value: Value | undefined, logged?: string): string {
    if (!(value instanceof Unknown)) return asLiteral(textOf(value));
    if (value.deferred) return `\${{ ${value.source} }}`;
    if (logged !== undefined) this.learned.set(value.source, logged);
    const learned = this.learned.get(value.source);
    if (learned !== undefined) return asLiteral(learned);
    const guess = oneLine(textOf(value), 80);
    this.differences.add(`${oneLine(value.source, 120)} is unknown outside CI, and is taken as "${guess}".`);
    return asLiteral(textOf(value));
  }

  /** Turns a path in CI's workspace into one relative to the checkout, or an absolute one if it lies outside. */
  locate(location: string): string {
    if (location.includes('${{')) return location;
    const absolute = path.resolve(this.workspace, location.replaceAll('\\', '/'));
    const within = path.relative(path.resolve(this.workspace, this.checkoutPath), absolute);
    return within.startsWith('..') ? absolute : within || '.';
  }
}
