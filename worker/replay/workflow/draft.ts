import path from 'node:path';
import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import { UsageError } from '../../../src/domain/errors.ts';
import type { Plan, Service, Step } from '../../../src/domain/plan.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { expand, splitTemplate, textOf, Unknown, type Value, type Values } from './expressions.ts';
import { assignPhases, type Purpose } from './phases.ts';
import type { WorkflowFiles } from './workflow-files.ts';

const MAX_STEPS = 1000;

/** A plan in the making, and what the steps so far have changed for the later ones. */
export class Draft {
  readonly files: WorkflowFiles;
  /** The runner's own variables, which the `env` context does not show. */
  readonly runnerEnv: Record<string, string>;
  /** The job's variables, and those that steps have written to `GITHUB_ENV`. */
  readonly env: Values = {};
  /** The names in `env` that a step is certain to have written. */
  readonly written = new Set<string>();
  readonly services: Service[] = [];
  /** Where CI puts the repository within its workspace. */
  checkoutPath = '.';

  readonly #toolchains: Record<string, string> = {};
  readonly #steps: { step: Omit<Step, 'phase'>; purpose: Purpose }[] = [];
  readonly #skipped: Plan['skipped'] = [];
  readonly #differences = new Set<string>();
  #visited = 0;

  constructor(files: WorkflowFiles, runnerEnv: Record<string, string>) {
    this.files = files;
    this.runnerEnv = runnerEnv;
  }

  countStep(): void {
    if (++this.#visited <= MAX_STEPS) return;
    throw new UsageError(`The job expands to more than ${MAX_STEPS} steps.`, 'Use fewer nested composite actions.');
  }

  add(step: Omit<Step, 'phase'>, purpose: Purpose): void {
    this.#steps.push({ step, purpose });
  }

  skip(step: string, reason: string): void {
    this.#skipped.push({ step, reason });
  }

  differs(difference: string): void {
    this.#differences.add(difference);
  }

  useToolchain(tool: string, version: string): void {
    const earlier = this.#toolchains[tool];
    if (earlier && earlier !== version) this.differs(`CI also sets up ${tool} ${earlier}; all steps use ${version}.`);
    this.#toolchains[tool] = version;
  }

  /** A value as text. What run time will tell stays an expression; what nothing can tell is empty, and noted. */
  text(value: Value | undefined): string {
    if (!(value instanceof Unknown)) return textOf(value);
    if (value.deferred) return `\${{ ${value.source} }}`;
    this.differs(
      `${oneLine(value.source, 120)} is unknown outside CI, and is taken as "${oneLine(textOf(value), 80)}".`,
    );
    return textOf(value);
  }

  /** Fills in a script one expression at a time, so that it stays readable. */
  render(template: string, scope: Values): string {
    const parts = splitTemplate(template);
    return parts.map((part, index) => (index % 2 ? this.text(expand(`\${{${part}}}`, scope)) : part)).join('');
  }

  /** Turns a path in CI's workspace into one relative to the checkout. */
  locate(location: string): string {
    if (location.includes('${{')) return location;
    const absolute = path.posix.resolve(CHECKOUT, location.replaceAll('\\', '/'));
    const within = path.posix.relative(path.posix.resolve(CHECKOUT, this.checkoutPath), absolute);
    return (within.startsWith('..') ? path.posix.relative(CHECKOUT, absolute) : within) || '.';
  }

  finish(): Plan {
    const phases = assignPhases(this.#steps.map(({ purpose }) => purpose));
    if (phases.length === 0) this.differs('The job has no step that can be replayed.');
    return {
      toolchains: this.#toolchains,
      steps: this.#steps.map(({ step }, index) => ({ ...step, phase: phases[index] ?? 'check' })),
      skipped: this.#skipped,
      services: this.services,
      differences: [...this.#differences],
    };
  }
}
