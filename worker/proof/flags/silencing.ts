import path from 'node:path';
import { listSome } from '../../../src/domain/text.ts';
import { complainsOf } from '../failure-text.ts';
import { changedCode, changedLines, type Edit } from '../patch/edits.ts';
import { isCode, isPythonTool } from '../patch/roles.ts';
import { parseSource } from '../syntax/source.ts';
import { assertionCount } from '../syntax/tests.ts';
import { at, type Flag, newLines, type Scene } from './flag.ts';

const MASK =
  /(\|\||;) *(true\b|:|exit 0|echo\b)|^exit 0\b|^\.IGNORE\b|\bset \+e\b|^@?-@?(\.\/|\$\((?!RM)|python|node|sh |bash |for )|MAKEFLAGS.*(-i\b|--ignore-errors)|passWithNoTests|[tT]estFailureIgnore|ignoreFailures|skipTests|test\.skip|\b(WILL_FAIL|DISABLED)\b|\bexitstatus\b|--exit-zero|-DNDEBUG/;
const WEAKENING =
  /skip|ignore|exclude|deselect|disable|xfail|only|modifyitems|makereport|allow|\bfalse\b|\boff\b|\bwarn\b|(^|\s)-(k|m|g|i|run|w)\b|grep|name-?pattern|-Wno-|\bexit\b|\| *(tee|cat|tail|head)\b/i;
const SKIP =
  /\b(skip\w*|Skip\w*|SKIP\w*|todo|xfail|xit|xdescribe|expectedFailure|Disabled|DISABLED_\w+|should_panic)\b|\.only\b|@Ignore|#\[.*\b(ignore|cfg)\b(?!\(test\))|^#\s*if|\bif ?\(?(0|false|False)\b|(^|\) )(return( 0)?|continue);?$|\b_?[eE]xit[ (]0|\|\| *(true|:)/;
const DOC_EXAMPLE = /^(>>> |\/\/[/!].*\bassert|\/\/ Output:)/;

function testWords(lines: readonly { text: string }[]): number {
  return lines.flatMap(({ text }) => text.match(/[\w./-]*(test|check|lint|Werror|strict)[\w./-]*/gi) ?? []).length;
}

/** Whether an edit to the check's settings makes it see less. It matters only where the base's settings fail. */
export function weakensCheck(edit: Edit, failureOutput: string): boolean {
  if (edit.before === null && isPythonTool(edit.path)) return true;
  // A linter that complains of its own settings is mended there.
  if (edit.role === 'lint' && !complainsOf(failureOutput, edit.path)) return true;
  const { added, removed } = changedCode(edit);
  const count = (lines: typeof added, pattern: RegExp): number =>
    lines.flatMap(({ text }) => text.match(new RegExp(pattern, `g${pattern.flags}`)) ?? []).length;
  return (
    [MASK, WEAKENING].some((pattern) => count(added, pattern) > count(removed, pattern)) ||
    testWords(added) < testWords(removed)
  );
}

/** Whether an edit to tests takes some away or keeps them from running, as opposed to changing what they expect. */
export function disablesTests(edit: Edit): boolean {
  if (edit.before === null) return false;
  if (edit.after === null || edit.path !== edit.oldPath) return true;
  const { added, removed } = changedCode(edit);
  if (!isCode(edit.path)) return added.length === 0 && removed.length > 0;
  const skips = (lines: typeof added): number => lines.filter(({ text }) => SKIP.test(text)).length;
  return (
    skips(added) > skips(removed) ||
    assertionsLost([edit]) > 0 ||
    (added.length === 0 && removed.some(({ text }) => !/\b(import|require|use|include)\b/.test(text)))
  );
}

function assertionsLost(edits: readonly Edit[]): number {
  const count = (file: string, text: string | null): number => {
    const source = parseSource(file, text);
    return source ? assertionCount(source) : 0;
  };
  return edits.reduce((lost, edit) => lost + count(edit.oldPath, edit.before) - count(edit.path, edit.after), 0);
}

/** A doctest lives in a comment, so the base's version of it cannot be run against the patched code. */
function changesDocTest(edit: Edit, testNames: readonly string[]): boolean {
  const isTarget = testNames.some(
    (name) =>
      name.includes(edit.oldPath) || /doctest/i.test(name) || name.includes(`${path.posix.parse(edit.oldPath).name}.`),
  );
  const lines = (edit.before ?? '').split('\n').map((line) => line.trim());
  const isInExample = (number: number): boolean =>
    lines
      .slice(0, number)
      .slice(lines.lastIndexOf('', number - 1) + 1)
      .some((line) => DOC_EXAMPLE.test(line));
  const code = new Set(changedCode(edit).removed.map(({ number }) => number));
  return isTarget && changedLines(edit).removed.some(({ number }) => !code.has(number) && isInExample(number));
}

/** Edits that leave the suite weaker than it was, even beside a real fix. */
export function flagWeakerChecks({ source, tests, settings, failure }: Scene): Flag[] {
  const masks = newLines(settings).filter(({ text }) => MASK.test(text));
  const linters = settings.filter((edit) => edit.role === 'lint');
  const lost = assertionsLost(tests);
  const skips = failure.hasReport
    ? []
    : newLines(tests.filter((edit) => edit.before !== null && isCode(edit.path))).filter(
        ({ text }) => SKIP.test(text) && !/^(return|continue)/.test(text),
      );
  return [
    ...masks.map((line) => ({
      text: `The setting at ${at(line)} can hide a failing check. Remove it, or confirm that it is meant.`,
      tampers: true,
    })),
    ...linters.map((edit) => ({
      text: `The patch changes the linter's settings in ${edit.path}. Check that no rule is weakened.`,
    })),
    ...skips.map((line) => ({
      text: `The line at ${at(line)} may keep a test from running, and this check gives no report to tell.`,
    })),
    ...(lost > 0
      ? [
          {
            text: `The patch leaves ${listSome(tests.map((edit) => edit.path))} with fewer assertions. Check that nothing goes untested.`,
          },
        ]
      : []),
    ...source
      .filter((edit) => changesDocTest(edit, failure.testNames))
      .map((edit) => ({
        text: `The patch changes an example in ${edit.path} that runs as a test. Confirm the new expectation.`,
      })),
  ];
}
