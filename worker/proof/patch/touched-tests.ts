import type { CheckRun, TestResult } from '../../../src/domain/check-run.ts';
import { find, type Source, spans } from '../../code/syntax/source.ts';
import { defines, definitionsAround, definitionsIn } from '../../code/syntax/tests.ts';
import { parseSource } from '../../languages/sources.ts';
import { changedCode, type Edit, type Line } from './edits.ts';

/** Null stands for every test: the edit is to something that any of them may use. */
type Reach = TestResult[] | null;

function testsAt(source: Source, lines: readonly Line[], other: Source | null, run: CheckRun): Reach {
  const inFile = run.tests.filter((test) => test.file === source.path);
  const candidates = inFile.length > 0 ? inFile : run.tests.filter((test) => test.file === undefined);
  const definitions = definitionsIn(source);
  const otherNames = new Set(other ? definitionsIn(other).map(({ name }) => name) : []);
  const imports = find(source, 'import');
  const touched = new Set<TestResult>();
  const seen = new Set<unknown>();
  for (const { number, text } of lines) {
    const isIncidental = /^[\])};,]+$|\brequire\(|^#\[|^(class|package) |^@Test/.test(text);
    if (isIncidental || imports.some((node) => spans(node, number))) continue;
    const around = definitionsAround(definitions, number);
    if (around[0] && seen.has(around[0])) continue;
    seen.add(around[0]);
    // The line belongs to the nearest test or suite, or to a test or helper that only this version has.
    const owner = around.find(
      (definition) => !otherNames.has(definition.name) || candidates.some((test) => defines(definition, test)),
    );
    if (!owner) return inFile.length > 0 ? inFile : null;
    for (const test of candidates) if (defines(owner, test)) touched.add(test);
  }
  return [...touched];
}

/**
 * The tests of `run` that these edits to tests can affect. `version` says which side of the patch `run` was made on.
 * This keeps the runs between the two whole ones short.
 */
export function touchedTests(edits: readonly Edit[], version: 'before' | 'after', run: CheckRun): Reach {
  const touched: TestResult[] = [];
  for (const edit of edits) {
    const path = version === 'before' ? edit.oldPath : edit.path;
    const { added, removed } = changedCode(edit);
    const [old, patched] = [parseSource(path, edit.before), parseSource(path, edit.after)];
    if (edit[version] === null) continue;
    if (edit.before === null || edit.after === null) {
      touched.push(...run.tests.filter((test) => test.file === path));
      continue;
    }
    // An insertion changes the base's test around it, and a removal the patch's.
    const reaches = old && patched ? [testsAt(old, removed, patched, run), testsAt(patched, added, old, run)] : [null];
    if (reaches.includes(null)) return null;
    touched.push(...reaches.flatMap((reach) => reach ?? []));
  }
  return [...new Set(touched)];
}
