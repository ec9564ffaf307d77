import { stripVTControlCharacters } from 'node:util';
import {
  type CheckRun,
  failuresOf,
  type JobRun,
  type StepOutcome,
  type TestResult,
} from '../../../src/domain/check-run.ts';
import { stable } from '../log/signature.ts';
import { triageText } from '../log/triage.ts';

export function isRed(run: CheckRun): boolean {
  return run.exitCode !== 0 || run.timedOut;
}

/** Green means that a check ran and passed. A job whose checks were all skipped is neither green nor red. */
export function isGreen(run: CheckRun): boolean {
  return !isRed(run) && (run.steps?.some(({ phase, outcome }) => phase === 'check' && outcome === 'success') ?? true);
}

function wordsOf(name: string): string[] {
  return name.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
}

/** Logs and reports join suites, files and titles in different ways and orders, so only the words are compared. */
export function isNamedIn(test: TestResult, loggedNames: readonly string[]): boolean {
  const own = wordsOf(test.name);
  const known = new Set(wordsOf(`${test.id} ${test.name} ${test.file ?? ''}`));
  return loggedNames.some((name) => {
    if (name === test.file) return test.status !== 'passed';
    const logged = wordsOf(name);
    if (!logged.includes(own.at(-1) ?? '')) return false;
    return logged.every((word) => known.has(word)) || own.every((word) => logged.includes(word));
  });
}

/** Whether the output holds one of these errors, whatever its folders, numbers and spacing. */
export function showsError(output: string, errors: readonly string[]): boolean {
  const lines = stripVTControlCharacters(output)
    .split(/[\r\n]+/)
    .map((line) => ` ${stable(line)} `);
  const wanted = errors.map((error) => stable(error.replace(/\S*…$/, ''))).filter(Boolean);
  return wanted.some((error) => lines.some((line) => line.includes(` ${error} `)));
}

export function errorsOf(output: string): string[] {
  return triageText(output).errors ?? [];
}

export function sameError(one: string, other: string): boolean {
  const [ofOne, ofOther] = [errorsOf(one), errorsOf(other)];
  if (ofOne.length === 0 || ofOther.length === 0) return ofOne.length === ofOther.length;
  return showsError(other, ofOne) || showsError(one, ofOther);
}

export function sameScript(one: string, other: string): boolean {
  return one.replace(/\s+/g, ' ').trim() === other.replace(/\s+/g, ' ').trim();
}

/** A script may hold the commit's id, so the name counts too. */
export function isSameStep(one: StepOutcome, other: StepOutcome): boolean {
  return one.name === other.name || sameScript(one.run, other.run);
}

export function failedStepOf(run: CheckRun): StepOutcome | undefined {
  return run.steps?.find(({ outcome, continueOnError }) => outcome === 'failure' && !continueOnError);
}

/** Whether two red runs stopped at one step. */
export function sameStep(one: CheckRun, other: CheckRun): boolean {
  const [a, b] = [failedStepOf(one), failedStepOf(other)];
  return a && b ? isSameStep(a, b) : sameScript(one.command, other.command);
}

/** The same step, and a test or an error in common. */
export function sameFailure(one: CheckRun, other: CheckRun): boolean {
  if (!isRed(one) || !isRed(other) || !sameStep(one, other)) return false;
  if (one.timedOut || other.timedOut) return one.timedOut === other.timedOut;
  const ids = new Set(failuresOf(one).map(({ id }) => id));
  if (ids.size > 0 && failuresOf(other).length > 0) return failuresOf(other).some(({ id }) => ids.has(id));
  return one.exitCode === other.exitCode && sameError(one.output, other.output);
}

/** Whether a run passes the step at which another failed. */
export function passesStep(run: JobRun, { failedStep }: JobRun): boolean {
  return run.steps.some((step) => failedStep && step.outcome === 'success' && isSameStep(step, failedStep));
}
