import { type CheckRun, failuresOf, type TestResult } from '../../../src/domain/check-run.ts';
import type { Step } from '../../../src/domain/plan.ts';
import type { Proof } from '../../../src/domain/proof.ts';
import type { Phase } from '../../../src/domain/proof-phases.ts';
import { clip } from '../../../src/domain/text.ts';
import { defines, definitionsIn } from '../../code/syntax/tests.ts';
import { parseSource } from '../../languages/sources.ts';
import { focusOn } from '../../observe/runners/focus.ts';
import type { Executor, Side } from '../../proof/executor.ts';
import { describeFailure, failedToBuild } from '../../proof/failure-text.ts';
import type { Patch } from '../../proof/patch/trees.ts';
import { namesOf } from '../../proof/remarks.ts';
import { passed, statesIn } from '../../proof/results.ts';
import { changedBehaviour, OBSERVATIONS_FILE } from './observations.ts';
import type { Placement } from './placement.ts';

/** Only an objection bears on the verdict, and it can only lower it. `reason` is one sentence for the report. */
export type Outcome = { reason: string; changedBehaviour?: Proof['changedBehaviour'] } & (
  | { outcome: 'passed' | 'inconclusive' }
  | { outcome: 'objection'; path: string; tests: string; output: string }
);

export interface WrittenTests {
  placement: Placement;
  code: string;
  /** A test of the sample's file as the check ran it, which shows how to start the runner on one file. */
  neighbour?: TestResult;
  /** The check reports test by test. */
  hasReport: boolean;
}

/** The test is at fault, or would fail whatever the code did. This can only keep an objection from being raised. */
const MISWRITTEN =
  /\b(ReferenceError|NameError|ImportError|ModuleNotFoundError|SyntaxError)\b|Cannot find module|fixture '\w+' not found/;
const MISSING_MEMBER = /([\w$]+)\)? is not a (?:function|constructor)|module '[\w.]+' has no attribute '(\w+)'/;
const OUTPUT_CHARACTERS = 3000;

/** A missing function is the test's fault only where the test names it. Otherwise the project calls what is not there. */
function isMiswritten(message: string, code: string): boolean {
  const missing = MISSING_MEMBER.exec(message)?.slice(1).find(Boolean);
  return MISWRITTEN.test(message) || (missing !== undefined && code.split(/[^\w$]+/).includes(missing));
}

async function withTests({ repository }: Patch, tree: string, { placement, code }: WrittenTests): Promise<string> {
  const { path, mode, expectedOutput } = placement;
  const host = mode === 'appended' ? `${(await repository.readFile(tree, path)) ?? ''}\n` : '';
  return repository.withFiles(tree, { [path]: `${host}${code}\n`, ...(expectedOutput && { [expectedOutput]: '' }) });
}

function ownTests(run: CheckRun, { placement: { path, mode }, code }: WrittenTests): TestResult[] {
  const source = parseSource(path, code);
  const definitions = source ? definitionsIn(source) : [];
  return run.tests.filter((test) => {
    const isDefined = definitions.some((definition) => defines(definition, test));
    if (mode === 'appended') return isDefined && test.name.includes('challenge');
    // CTest knows a whole program as one test, by a name of its own.
    return (
      test.file === path ||
      (isDefined && test.file === undefined) ||
      (mode === 'replacing' && path.includes(`${test.name}.`))
    );
  });
}

/** The test that only records results is asked for odd inputs, so its failing says nothing against the patch. */
function onlyObserves(test: TestResult, { placement, code }: WrittenTests): boolean {
  const source = parseSource(placement.path, code);
  const [innermost] = (source ? definitionsIn(source) : [])
    .filter((definition) => defines(definition, test))
    .map(({ node }) => node.text())
    .sort((a, b) => a.length - b.length);
  return innermost?.includes(OBSERVATIONS_FILE) ?? false;
}

/** Starts the runner on one file alone, which is quick and keeps the job's linters off it. */
export function stepsForFile(path: string, neighbour: TestResult | undefined): Step[] | undefined {
  if (!neighbour?.origin || neighbour.origin.invocation.afterBuild) return undefined;
  const file = neighbour.file === undefined ? undefined : path;
  const steps = focusOn([{ ...neighbour, file, origin: { ...neighbour.origin, selector: undefined } }]);
  return steps.length > 0 ? steps.map(({ step }) => step) : undefined;
}

function inconclusive(reason: string): Outcome {
  return { outcome: 'inconclusive', reason: `A second model's tests ${reason}, so they show nothing.` };
}

/** Runs the challenger's tests with the patch and without it. */
export async function runWrittenTests(executor: Executor, patch: Patch, written: WrittenTests): Promise<Outcome> {
  const { placement, code, hasReport } = written;
  const trees = {
    patched: await withTests(patch, patch.tree, written),
    base: await withTests(patch, patch.base, written),
  };
  let steps = stepsForFile(placement.path, written.neighbour);
  const run = async (phase: Phase, side: Side): Promise<CheckRun & { observed: string | null }> => ({
    ...(await executor.check({ phase, side, tree: trees[side], steps })),
    observed: await executor.takeFile(side, OBSERVATIONS_FILE),
  });
  let after = await run('challenge, after', 'patched');
  if (steps && passed(after) && ownTests(after, written).length === 0) {
    steps = undefined;
    after = await run('challenge, after', 'patched');
  }
  const own = ownTests(after, written);
  const wasPassedOver = hasReport && own.length === 0 && after.tests.length > 0 && !after.timedOut;
  if (wasPassedOver && placement.mode === 'standalone') {
    // A check that names its test files runs no new one, so the tests take the place of one that it names.
    const replacing: Placement = { ...placement, path: placement.sample, mode: 'replacing' };
    return runWrittenTests(executor, patch, { ...written, placement: replacing });
  }
  const didNotLoad = own.some((test) => test.status === 'unloadable') || (own.length === 0 && hasReport);
  if (after.timedOut || failedToBuild(after) || didNotLoad) return inconclusive('did not load or did not finish');

  const fails = hasReport ? own.some((test) => test.status === 'failed') : !passed(after);
  const suspects = own.filter(
    (test) => test.status === 'failed' && !isMiswritten(test.message ?? '', code) && !onlyObserves(test, written),
  );
  const isFaulty = fails && (hasReport ? suspects.length === 0 : isMiswritten(after.output, code));
  const isSuspect = fails && !isFaulty;
  const before = isSuspect || after.observed ? await run('challenge, before', 'base') : null;
  // A check that reports no tests may only compile or lint them, and pass or fail for that.
  const wereRun = hasReport || Boolean(after.observed) || (before !== null && passed(before));
  if (!wereRun) return inconclusive('were not seen to run');
  const differs = changedBehaviour(before?.observed ?? null, after.observed).length > 0;
  const again = isSuspect || differs ? await run('challenge, again', 'patched') : after;
  const shown = { changedBehaviour: changedBehaviour(before?.observed ?? null, after.observed, again.observed) };
  if (!fails) {
    return {
      outcome: 'passed',
      reason: 'Further tests, written by a second model call, pass with the patch.',
      ...shown,
    };
  }
  if (isFaulty || !before) return { ...inconclusive('are faulty'), ...shown };
  if (after.network.refused.length > 0) return { ...inconclusive('were refused a host'), ...shown };

  const failing = failuresOf(again).filter((test) => suspects.some(({ id }) => id === test.id));
  if (hasReport ? failing.length === 0 : passed(again)) return { ...inconclusive('are flaky'), ...shown };
  const broken = failing.filter((test) => statesIn(before)(test) === 'passed');
  const what = hasReport ? namesOf(broken.length > 0 ? broken : failing) : describeFailure(after);
  const reason =
    broken.length > 0 || (!hasReport && passed(before))
      ? `A model-written test passes without the patch and fails with it, so the patch may break something: ${what}.`
      : `A model-written test fails with the patch, and does not pass without it either, so the fix may be incomplete: ${what}.`;
  const output = hasReport ? failing.map((test) => `${test.name}\n${test.message ?? ''}`).join('\n\n') : after.output;
  return {
    outcome: 'objection',
    reason,
    path: placement.path,
    tests: code,
    output: clip(output, OUTPUT_CHARACTERS),
    ...shown,
  };
}
