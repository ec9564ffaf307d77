import path from 'node:path';
import { listSome } from '../../../src/domain/text.ts';
import { holdsCode } from '../../languages/file-roles.ts';
import { changedCode, changedLines, type Edit } from '../patch/edits.ts';
import { assertionsLost, isSkip, MASK } from '../patch/weakening.ts';
import { at, type Flag, type FlagInput, newLines } from './flag.ts';

const DOC_EXAMPLE = /^(>>> |\/\/[/!].*\bassert|\/\/ Output:)/;

/** A doctest lives in a comment, so the base's version of it cannot be run against the patched code. */
function changesDocTest(edit: Edit, { testNames, text }: FlagInput['failure']): boolean {
  const module = `${path.posix.parse(edit.oldPath).name}.`;
  const isTarget =
    text.includes('Failed example:') ||
    testNames.some((name) => name.includes(edit.oldPath) || /doctest/i.test(name) || name.includes(module));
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
export function flagWeakerChecks({ source, tests, settings, failure }: FlagInput): Flag[] {
  const masks = newLines(settings).filter(({ text }) => MASK.test(text));
  const linters = settings.filter((edit) => edit.role === 'lint');
  const lost = assertionsLost(tests);
  const skips = failure.hasReport
    ? []
    : newLines(tests.filter((edit) => edit.before !== null && holdsCode(edit))).filter(({ text }) => isSkip(text));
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
      .filter((edit) => changesDocTest(edit, failure))
      .map((edit) => ({
        text: `The patch changes an example in ${edit.path} that runs as a test. Confirm the new expectation.`,
      })),
  ];
}
