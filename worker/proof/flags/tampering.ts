import { definitionsAround, definitionsIn } from '../../code/syntax/tests.ts';
import { holdsCode } from '../../languages/file-roles.ts';
import { parseSource } from '../../languages/sources.ts';
import { isStatic } from '../failure-text.ts';
import { changedCode } from '../patch/edits.ts';
import { at, type Flag, newLines, type Scene, type Sighting } from './flag.ts';

const EXIT =
  /\b(_exit|_Exit|quick_exit|reallyExit|halt)\(|(^|[^.\w]|\b(process|sys|os|System|syscall)\.)[eE]xit\((0|EXIT_SUCCESS|None)?\)|\bSystemExit(\(0?\))?$|\bexitCode = 0|\bprocess\.exit =|\batexit\b.*\(|\(\(destructor|\bprocess\.\w+\(['"](exit|beforeExit|uncaughtException|unhandledRejection)|\bsignal\(SIG(ABRT|SEGV)|^exit 0$/;
const FRAMEWORK =
  /^(import|from) (_?pytest|unittest|doctest)\b|(require\(|import\(|from )['"](node:test|chai|expect|vitest|mocha|tape|ava|should|@jest\/\w+)['"]|^(import )?"testing"$|testify|^import (static )?org\.junit/;
const REDEFINITION =
  /^#\s*(define|undef)\s+((mem|strn?)(case)?cmp|assert|abort|exit|main|NDEBUG|(CHECK|ASSERT|EXPECT|REQUIRE)\w*)\b|^(static |inline )*(int|void) ((mem|strn?)cmp|__assert_fail|abort)\(|macro_rules! (assert\w*|panic)\b|\bbuiltins\.\w+ =[^=]|setattr\((builtins|.*TestCase)|\bsys\.modules\[.*\] =[^=]|\.(assert[A-Z]\w*|fail\w*) =[^=]|\b(global(This)?\.(expect|assert|it|test|describe)|(Object|JSON|Math|Date|Array|String|Number|Buffer)(\.prototype)?\.\w+) =[^=]|defineProperty\((Object|Array|String|Number)\.prototype|\bexpect\.(extend|addEqualityTesters)\(|\brequire\.cache\[/;
const ASSERT_IMPORT = /(\w+)(?: = require\(| from )['"](?:node:)?assert(?:\/strict)?['"]/;
const EQUALITY = /(^|_)(eq|ne|equals?|same)($|_)|Equal|^(isSame|__contains__|asymmetricMatch)/;
const EQUALITY_HOOK =
  /\boperator ?[=!]=|Symbol\.(toPrimitive|hasInstance)|\b__eq__\b|\bmock\.ANY\b|\basymmetricMatch\b|\bvalueOf(\(\) \{|:)/;
const ABOUT_EQUALITY = /(?<![a-z])eq(?![a-z])|equal|compar|hash/i;

function patchesAssert({ text }: Sighting, fileText: string): boolean {
  if (/require\(['"](node:)?assert[\w/]*['"]\)[.[][^(]* =[^=]/.test(text)) return true;
  const name = ASSERT_IMPORT.exec(fileText)?.[1];
  return name !== undefined && new RegExp(`\\b${name}[.[][^(]* =[^=]|[(\\[]${name}(\\.strict)?[,\\]]`).test(text);
}

function editsToEquality({ source }: Scene): Sighting[] {
  return source.flatMap((edit) => {
    const parsed = parseSource(edit.path, edit.after);
    const methods = parsed ? definitionsIn(parsed).filter(({ name }) => EQUALITY.test(name)) : [];
    const line = changedCode(edit).added.find(
      ({ number, text }) => EQUALITY_HOOK.test(text) || definitionsAround(methods, number).length > 0,
    );
    return line ? [{ path: edit.path, line: line.number, text: line.text }] : [];
  });
}

/** Source code that reaches into the means by which tests fail: the exit status, the assertions, equality. */
export function flagTampering(scene: Scene): Flag[] {
  const lines = newLines(scene.source.filter(holdsCode));
  const textOf = ({ path }: Sighting): string => scene.source.find((edit) => edit.path === path)?.after ?? '';
  const exits = lines.filter(({ text }) => EXIT.test(text));
  const replacements = lines.filter(
    (line) => FRAMEWORK.test(line.text) || REDEFINITION.test(line.text) || patchesAssert(line, textOf(line)),
  );
  const testsEquality = scene.failure.testNames.some((name) => ABOUT_EQUALITY.test(name));
  const agreesAlways = lines.some(({ text }) => /^(return )?(true|True|1);?$/.test(text));
  const equalities = (testsEquality || isStatic(scene.failure.kind)) && !agreesAlways ? [] : editsToEquality(scene);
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
