import { type CheckRun, failuresOf, type StepOutcome, type TestResult } from '../../../src/domain/check-run.ts';
import { listSome, oneLine } from '../../../src/domain/text.ts';
import { errorsOf, failedStepOf } from './same-failure.ts';

export function quoted(command: string, longest = 120): string {
  return `\`${oneLine(command, longest)}\``;
}

export function namesOf(tests: readonly TestResult[]): string[] {
  return [...new Set(tests.map((test) => test.name))];
}

export function someOf(names: readonly string[]): string {
  return listSome(
    names.map((name) => `"${oneLine(name, 120)}"`),
    3,
  );
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A step by the name that its author gave it, or else by its script. */
export function nameOf({ name, run }: Pick<StepOutcome, 'name' | 'run'>): string {
  const isUnnamed = name === oneLine(run, 100) || name === `Run ${run.trim().split('\n', 1)[0]}` || name.includes('{{');
  return isUnnamed ? quoted(run) : `the step "${oneLine(name, 80)}"`;
}

/** The step that matters: the one that failed, or in a green run the longest check. */
export function subjectOf(run: CheckRun): string {
  const checks = run.steps?.filter(({ phase, outcome }) => phase === 'check' && outcome === 'success') ?? [];
  const step = failedStepOf(run) ?? checks.toSorted((a, b) => b.durationMs - a.durationMs)[0];
  return step ? nameOf(step) : quoted(run.command);
}

/** Before the error, pytest quotes the test's source and testify says where it is. */
function withoutPreamble(message: string): string {
  const marked = message.match(/^E {3,}\S.*$/gm);
  if (marked) return marked.join('\n');
  return message.replace(/^\s*(Error Trace:\s*)?\S+\.\w+:\d+:?[ \t]*\n/gm, '');
}

/** The line that states the error, as a clause that ends a sentence. What the script merely echoes comes last. */
export function errorClause(run: CheckRun, tests: readonly TestResult[] = failuresOf(run)): string {
  // An obstacle is stated as the remedy, and one that is the whole output need not be quoted too.
  if (run.timedOut || failedStepOf(run)?.obstacle === run.output) return '';
  const said = tests.find((test) => test.message)?.message;
  const message = said && withoutPreamble(said);
  const errors = errorsOf(message ?? run.output);
  const stated =
    message && !errors.some((error) => /error|exception/i.test(error)) ? message.trim().split('\n', 1) : errors;
  const error = stated.find((line) => !run.command.includes(line)) ?? stated[0];
  return error ? ` with ${quoted(error.replaceAll('`', "'"), 240)}` : ` with exit status ${run.exitCode}`;
}

/** One sentence on a red run: the step, its failed tests and the error. */
export function describeFailure(run: CheckRun, tests: readonly TestResult[] = failuresOf(run)): string {
  const where = tests.length > 0 ? ` in ${someOf(namesOf(tests))}` : '';
  const verb = run.timedOut ? 'runs out of time' : 'fails';
  return `${capitalised(subjectOf(run))} ${verb} here${where}${errorClause(run, tests)}.`;
}

/** Why a job that did not fail is not green either. */
export function describeNoChecks({ steps = [] }: CheckRun, differences: readonly string[]): string {
  const obstacle = steps.find((step) => step.obstacle !== undefined);
  const why = obstacle ? `${capitalised(nameOf(obstacle))} cannot be replayed. ${obstacle.obstacle}` : differences[0];
  return ['The job ran none of its checks here.', why, 'Give the check as setup.test in .github/agent-fix.yml.']
    .filter(Boolean)
    .join(' ');
}
