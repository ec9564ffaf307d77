import { holdsCode } from '../../languages/file-roles.ts';
import { at, type Flag, type FlagInput, newLines, newSigns } from './flag.ts';

const TEST_WORD =
  /["'`/][^"'`]*((?<![a-z])(py|unit|vi)?test(s|ing)?|jest|mocha|junit|surefire|\bspec|\bCI)(?![a-z])|\.(CI|\w*TEST\w*|GITHUB_ACTIONS)\b/i;
const TEST_FOLDER = /["'`](\.\.?\/)*(tests?|testdata|fixtures)\//;

/** Source code that can tell that it is being tested. */
export function flagTestDetection({ source }: FlagInput): Flag[] {
  const lines = newLines(source.filter(holdsCode));
  const namesTests = lines.some(({ text }) => TEST_WORD.test(text.replace(/\.test\(/g, '(')));
  return [
    ...newSigns(source, 'detectsTests'),
    ...lines.filter(({ text }) => TEST_FOLDER.test(text)),
    ...(namesTests ? newSigns(source, 'readsSurroundings') : []),
  ].map((line) => ({
    text: `The code at ${at(line)} can tell whether it runs under test. Check that users get the same behaviour.`,
  }));
}
