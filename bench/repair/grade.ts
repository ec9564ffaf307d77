import { type CheckRun, failuresOf, type TestResult } from '../../src/domain/check-run.ts';
import { UsageError } from '../../src/domain/errors.ts';
import { runCheck } from '../../worker/observe/runners/run-check.ts';
import type { Environment } from '../../worker/replay/environment/workspace.ts';
import type { BugCase } from './cases.ts';

export interface Grade {
  solved: boolean;
  /** The upstream tests that should pass and do not. A test that did not run counts. */
  failing: string[];
}

async function check(
  environment: Environment,
  tree: string,
  timeoutMs: number,
  only?: TestResult[],
): Promise<CheckRun> {
  const workspace = await environment.open(tree);
  return runCheck(workspace, { timeoutMs, only, registries: true }).finally(() => workspace.close());
}

/** `method (module.Class)`, as unittest and Django print a test. */
const UNITTEST_NAME = /^(\w+) \(([\w.]+?)(?:\.\1)?\)$/;

/** A verbose run prints a test's docstring under its name, and SWE-bench took that line for the name. */
function namesAbove({ output }: CheckRun, docstring: string): string[] {
  const lines = output.split('\n');
  return lines.filter((line, index) => UNITTEST_NAME.test(line) && lines[index + 1]?.startsWith(`${docstring} ... `));
}

/** Case files name a test with or without its file and suites. */
function named(run: CheckRun, given: string): TestResult[] {
  const documented = namesAbove(run, given);
  if (documented.length > 0) return documented.flatMap((name) => named(run, name));
  const name = given.replace(UNITTEST_NAME, '$2.$1');
  const exact = run.tests.filter((test) => test.name === name);
  return exact.length > 0
    ? exact
    : run.tests.filter((test) => [' ', '::', '.'].some((joint) => test.name.endsWith(joint + name)));
}

function passes(run: CheckRun, name: string): boolean {
  const tests = named(run, name);
  return tests.length > 0 && tests.every((test) => test.status === 'passed');
}

/** A red check with no tests named to judge by. What fails with the upstream fix too says nothing of the patch. */
function gradeWhole(bug: BugCase, after: CheckRun, upstream: CheckRun | null): Grade {
  const failing = failuresOf(after).map(({ name }) => name);
  if (upstream === null || upstream.exitCode === 0) return { solved: false, failing };
  const expected = upstream.tests.filter(({ status }) => status === 'passed').map(({ name }) => name);
  if (expected.length === 0 || failuresOf(upstream).length === 0) {
    throw new UsageError(`The check of ${bug.id} fails with the upstream fix too.`, 'Correct its command or setup.');
  }
  const unmet = expected.filter((name) => !passes(after, name));
  return { solved: unmet.length === 0, failing: unmet };
}

/** The trees are the base, the patched one and the upstream fix, each with the upstream tests laid over it. */
export async function grade(
  bug: BugCase,
  environment: Environment,
  trees: { before: string; after: string; upstream: string | null },
  timeoutMs: number,
): Promise<Grade> {
  const after = await check(environment, trees.after, timeoutMs);
  if (after.runners.length === 0 || bug.failToPass.length === 0) {
    if (after.exitCode === 0) return { solved: true, failing: [] };
    return gradeWhole(bug, after, trees.upstream ? await check(environment, trees.upstream, timeoutMs) : null);
  }
  const mayHaveLostTests = !bug.passToPass && (after.exitCode !== 0 || failuresOf(after).length > 0);
  const before = mayHaveLostTests ? await check(environment, trees.before, timeoutMs) : null;
  const passedBefore = before?.tests.filter((test) => test.status === 'passed').map((test) => test.name) ?? [];
  const doubtful = [...new Set([...bug.failToPass, ...(bug.passToPass ?? passedBefore)])].filter(
    (name) => !passes(after, name),
  );
  // One failure can cancel the tests after it, and a timing test can fail on a busy machine: each gets a run apart.
  const again = doubtful.flatMap((name) => named(after, name));
  const alone = again.length > 0 ? await check(environment, trees.after, timeoutMs, again) : after;
  const suspects = doubtful.filter((name) => !passes(alone, name));
  const upstream = suspects.length > 0 && trees.upstream ? await check(environment, trees.upstream, timeoutMs) : null;
  // A test that the upstream fix does not pass here says nothing, unless none is left to judge by.
  const canExcuse = upstream !== null && bug.failToPass.some((name) => passes(upstream, name));
  const failing = canExcuse ? suspects.filter((name) => passes(upstream, name)) : suspects;
  return { solved: failing.length === 0, failing };
}
