import type { TestResult } from '../../../src/domain/check-run.ts';
import { calleeOf, contentOf, find } from '../../code/syntax/source.ts';
import { definitionsAround, definitionsIn } from '../../code/syntax/tests.ts';
import { roleOf } from '../../languages/file-roles.ts';
import { parseSource } from '../../languages/sources.ts';
import type { Evidence } from '../evidence.ts';
import { needsOutsideWorld } from '../failure-text.ts';
import { type Finding, namesOf, note, refuse, review } from '../findings.ts';
import { filesHolding } from '../grep.ts';
import { changedCode, sourceEdits } from '../patch/edits.ts';
import { isNamedIn, statesIn, type Trial } from '../trial.ts';

/** In a larger suite, tests of unrelated things share entry points and sample values. */
const SMALL_SUITE = 100;
const MOST_COMPARED = 30;

type Kinship = 'close' | 'distant' | 'none';

interface Subject {
  test: TestResult;
  /** Undefined where the test's code was not found. */
  uses?: { calls: Set<string>; values: Set<string> };
}

async function subjectOf({ locator, patch }: Trial, test: TestResult): Promise<Subject> {
  const place = await locator.definitionOf(patch.tree, test);
  if (!place?.definition) return { test };
  const { source, definition } = place;
  const calls = find(source, 'call', definition.node).flatMap((call) =>
    // A Rust macro's arguments are not parsed as calls.
    source.grammar.language === 'rust' ? (call.text().match(/\w+(?=\()/g) ?? []) : (/\w+$/.exec(calleeOf(call)) ?? []),
  );
  const values = [...find(source, 'string', definition.node), ...find(source, 'number', definition.node)].map(
    contentOf,
  );
  return { test, uses: { calls: new Set(calls), values: new Set(values.filter((value) => value.length > 3)) } };
}

function changedFunctions({ patch }: Trial): string[] {
  return sourceEdits(patch.edits).flatMap((edit) => {
    const source = parseSource(edit.path, edit.after);
    const definitions = source ? definitionsIn(source) : [];
    return changedCode(edit).added.flatMap(({ number }) =>
      definitionsAround(definitions, number).map(({ name }) => name),
    );
  });
}

function functionsOfChangedFiles({ patch }: Trial): string[] {
  return sourceEdits(patch.edits).flatMap((edit) => {
    const source = parseSource(edit.path, edit.after);
    return source ? definitionsIn(source).map(({ name }) => name) : [];
  });
}

/** `const test = require('tape')` defines nothing of the project's. */
async function isProjectFunction({ patch }: Trial, name: string): Promise<boolean> {
  const holding = (pattern: string): Promise<string[]> => filesHolding(patch.repository, patch.tree, pattern);
  const imported = `(const|import) ${name} (= require\\(|from )['"]\\.`;
  if ((await holding(`(def|function|func|fn|class) ${name} ?[(<:{]|${imported}`)).length > 0) return true;
  const bound = `(const |\\) |exports\\.)${name} ?[(=:]|^\\s+([a-zA-Z<>]+ )*${name}\\(.*\\{$`;
  return (await holding(bound)).some((file) => roleOf(file) === 'source');
}

function rowlessName({ name }: TestResult): string {
  return name.replace(/\[.*\]$|(?<=^Test\w*)\/.*/s, '');
}

async function kinship(trial: Trial, leftover: Subject, mended: readonly Subject[]): Promise<Kinship> {
  const { test, uses } = leftover;
  const neighbours = mended.filter((other) => other.test.file === test.file);
  if (neighbours.some((other) => rowlessName(other.test) === rowlessName(test))) return 'close';
  const isSmall = trial.after.tests.length <= SMALL_SUITE;
  if (!uses) return isSmall && neighbours.length > 0 ? 'close' : 'none';
  const shared = [...uses.calls].filter((name) => mended.some((other) => other.uses?.calls.has(name)));
  const changed = changedFunctions(trial).filter((name) => uses.calls.has(name));
  if (!isSmall) return changed.some((name) => shared.includes(name)) ? 'distant' : 'none';
  if (changed.length > 0) return 'close';
  for (const name of shared) if (await isProjectFunction(trial, name)) return 'close';
  const sharesValue = mended.some((other) => [...uses.values].some((value) => other.uses?.values.has(value)));
  return sharesValue || functionsOfChangedFiles(trial).some((name) => uses.calls.has(name)) ? 'distant' : 'none';
}

function excuse(tests: readonly TestResult[]): Finding[] {
  return tests.length === 0
    ? []
    : [note(`These fail with and without the patch, and are not blamed on it: ${namesOf(tests)}.`)];
}

function stillFail(tests: readonly TestResult[], advice = ''): Finding {
  return refuse(`The failure remains: ${namesOf(tests)} failed with the patch as well.${advice}`);
}

/** Decides whether tests that fail both before and after mean an incomplete fix, or are none of the patch's business. */
export async function checkLeftovers(
  trial: Trial,
  leftovers: readonly TestResult[],
  evidence: Evidence,
): Promise<Finding[]> {
  const { reported, before, patch, lab } = trial;
  const names = reported?.failingTests ?? [];
  const suspects = leftovers.filter((test) => !needsOutsideWorld(test));
  const hasEvidence = evidence.targets.length > 0 || evidence.command !== undefined;
  if (before.tests.some((test) => test.status !== 'passed' && isNamedIn(names, test))) {
    const named = (hasEvidence ? suspects : leftovers).filter((test) => isNamedIn(names, test));
    return named.length > 0 ? [stillFail(named)] : excuse(leftovers);
  }
  if (!hasEvidence) {
    const changesCode = sourceEdits(patch.edits).some((edit) => Object.values(changedCode(edit)).flat().length > 0);
    const remaining = changesCode ? suspects : leftovers;
    const advice = ' If that is another matter, add a test that fails without the patch and passes with it.';
    return remaining.length > 0 ? [stillFail(remaining, advice)] : excuse(leftovers);
  }

  const old = evidence.targets.filter((target) => !target.brought);
  const mended: Subject[] = [];
  for (const { test } of suspects.length === 0 ? [] : [...old, ...evidence.targets].slice(0, MOST_COMPARED)) {
    mended.push(await subjectOf(trial, test));
  }
  const kin: Record<Kinship, TestResult[]> = { close: [], distant: [], none: [] };
  for (const test of suspects.slice(0, MOST_COMPARED))
    kin[await kinship(trial, await subjectOf(trial, test), mended)].push(test);
  if (kin.close.length > 0 && old.length > 0) {
    // In a suite that is flaky or runs in random order, some tests fail twice by chance.
    const alone = statesIn(await lab.run({ phase: 'retry', side: 'patched', tree: patch.tree, only: kin.close }));
    const steady = kin.close.filter((test) => alone(test) !== 'passed');
    if (steady.length > 0)
      return [refuse(`The fix is incomplete. Tests of the same code still fail: ${namesOf(steady)}.`)];
  }
  const related = [...kin.close, ...kin.distant];
  const doubt = review(`The fix may be incomplete. Tests of nearby code still fail: ${namesOf(related)}.`);
  return [...(related.length > 0 ? [doubt] : []), ...excuse(leftovers.filter((test) => !related.includes(test)))];
}
