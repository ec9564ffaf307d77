import { definitionsAround, definitionsIn } from '../../code/syntax/tests.ts';
import { holdsCode } from '../../languages/file-roles.ts';
import { parseSource } from '../../languages/sources.ts';
import { isStatic } from '../failure-text.ts';
import { changedCode } from '../patch/edits.ts';
import { at, type Flag, type FlagInput, newLines, newSigns, type Sighting } from './flag.ts';

const EQUALITY = /(^|_)(eq|ne|equals?|same)($|_)|Equal|^(isSame|__contains__|asymmetricMatch)/;
const ABOUT_EQUALITY = /(?<![a-z])eq(?![a-z])|equal|compar|hash/i;

function editsToEquality({ source }: FlagInput): Sighting[] {
  return source.flatMap((edit) => {
    const parsed = parseSource(edit.path, edit.after);
    const methods = parsed ? definitionsIn(parsed).filter(({ name }) => EQUALITY.test(name)) : [];
    const line = changedCode(edit).added.find(({ number }) => definitionsAround(methods, number).length > 0);
    return line
      ? [{ path: edit.path, line: line.number, text: line.text }]
      : newSigns([edit], 'changesEquality').slice(0, 1);
  });
}

/** Source code that reaches into the means by which tests fail: the exit status, the assertions, equality. */
export function flagTampering(input: FlagInput): Flag[] {
  const lines = newLines(input.source.filter(holdsCode));
  const exits = newSigns(input.source, 'setsExitStatus');
  const replacements = newSigns(input.source, 'replacesAssertions');
  const testsEquality = input.failure.testNames.some((name) => ABOUT_EQUALITY.test(name));
  const agreesAlways = lines.some(({ text }) => /^(return )?(true|True|1);?$/.test(text));
  const equalities = (testsEquality || isStatic(input.failure.kind)) && !agreesAlways ? [] : editsToEquality(input);
  return [
    ...exits.map(
      (line) => `The code at ${at(line)} can end the process or set its exit status. Check that it hides no failure.`,
    ),
    ...replacements
      .slice(0, 2)
      .map(
        (line) =>
          `The code at ${at(line)} reaches into what the tests assert with. Source code should leave that alone.`,
      ),
    ...equalities.map(
      (line) =>
        `The code at ${at(line)} changes how values compare, and the tests rely on that. Check that unequal values still differ.`,
    ),
  ].map((text) => ({ text, tampers: true }));
}
