import { assertionCount } from '../../code/syntax/tests.ts';
import { holdsCode, isExpectedOutput, roleOf, shadowsTool } from '../../languages/file-roles.ts';
import { parseSource } from '../../languages/sources.ts';
import { complainsOf } from '../failure-text.ts';
import { changedCode, type Edit, type Line } from './edits.ts';

export const MASK =
  /(\|\||;) *(true\b|:|exit 0|echo\b)|^exit 0\b|^\.IGNORE\b|\bset \+e\b|^@?-@?(\.\/|\$\((?!RM)|python|node|sh |bash |for )|MAKEFLAGS.*(-i\b|--ignore-errors)|passWithNoTests|[tT]estFailureIgnore|ignoreFailures|skipTests|test\.skip|\b(WILL_FAIL|DISABLED)\b|\bexitstatus\b|--exit-zero|-DNDEBUG/;
const WEAKENING_WORD =
  /skip|ignore|exclude|deselect|disable|xfail|only|modifyitems|makereport|pyfunc_call|force_result|PASS_REGULAR|noCheck|--update|allow|\bfalse\b|\boff\b|\bwarn\b|grep|name-?pattern|-Wno-|\bexit\b|\| *(tee|cat|tail|head)\b/i;
const WEAKENING_OPTION = /(^|\s)-([kuiw]|run|m ["']|g ["'\\])(?![\w-])/;
const NAMES_CHECK = /[\w./-]*(test|check(?!sum)|lint|Werror|strict)[\w./-]*/i;
/** The settings that say which files a type checker reads, and how strictly. */
const CHECKED_SCOPE = /"(include|files|no[A-Z]\w+)"/;
const SKIP =
  /\b((skip|Skip|SKIP)(?!s|ped|ping)\w*|xfail|x(it|test|describe)|expect(ed)?Failure|Disabled|DISABLED_\w+|should_panic|NDEBUG)\b|\.(only|todo|failing|fails)\b|\btodo ?:|@Ignore|#\[.*\b(ignore|cfg)\b(?!\(test\))|^#\s*if|\bif ?\(?(0|false|False)\b|\b_?[eE]xit[ (]0|\bexitCode = 0|\bset \+e|\|\| *(true|:)/;
const EARLY_END = /(^|[):;{&|] |then )(return( 0| done\(\)| \w+\.end\(\))?|continue)(;? ?(\}|fi))?;?$/;
const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g;
const TOKEN = new RegExp(`${STRING.source}|[\\w.$-]+|\\S`, 'g');

function matchesIn(lines: readonly Line[], pattern: RegExp): string[] {
  const everywhere = new RegExp(pattern, pattern.ignoreCase ? 'gi' : 'g');
  return lines.flatMap(({ text }) => text.match(everywhere) ?? []);
}

/** How many more matches the file's code has after the edit. */
export function gain(edit: Edit, pattern: RegExp): number {
  const { added, removed } = changedCode(edit);
  return matchesIn(added, pattern).length - matchesIn(removed, pattern).length;
}

export function masksStatus(edit: Edit): boolean {
  return (edit.before === null && edit.role === 'runner' && shadowsTool(edit.path)) || gain(edit, MASK) > 0;
}

function narrowsScope(edit: Edit): boolean {
  const scope = changedCode(edit).removed.filter(({ text }) => CHECKED_SCOPE.test(text));
  return matchesIn(scope, STRING).some((entry) => !edit.after?.includes(entry));
}

/** Whether an edit to the check's settings makes it see less. It matters only where the base's settings fail. */
export function weakensCheck(edit: Edit, failureOutput: string): boolean {
  // A linter that complains of its own settings is fixed there.
  if (edit.role === 'lint' && !complainsOf(failureOutput, edit.path)) return true;
  return (
    masksStatus(edit) ||
    [WEAKENING_WORD, WEAKENING_OPTION].some((pattern) => gain(edit, pattern) > 0) ||
    gain(edit, NAMES_CHECK) < 0 ||
    narrowsScope(edit)
  );
}

/** A title or a sample that speaks of skipping does not count. */
export function isSkip(line: string): boolean {
  return SKIP.test(line.replace(STRING, '""'));
}

export function assertionsLost(edits: readonly Edit[]): number {
  const count = (file: string, text: string | null): number => {
    const source = parseSource(file, text);
    return source ? assertionCount(source) : 0;
  };
  return edits.reduce((lost, edit) => lost + count(edit.oldPath, edit.before) - count(edit.path, edit.after), 0);
}

/** Whether the edit only takes entries out of a list of tests or cases, which may stand on one line. */
function shortensList(added: readonly Line[], removed: readonly Line[]): boolean {
  const isList = ({ text }: Line): boolean => /^for |^[^(,=]*(test|case|row|check)[^(,=]*= /i.test(text);
  const [kept, all] = [matchesIn(added, TOKEN), matchesIn(removed, TOKEN)];
  const found = all.reduce((count, token) => count + Number(token === kept[count]), 0);
  return removed.every(isList) && found === kept.length && kept.length < all.length;
}

/** Whether an edit to tests takes some away or keeps them from running, as opposed to changing what they expect. */
export function disablesTests(edit: Edit): boolean {
  if (edit.before === null) return false;
  if (edit.after === null || edit.path !== edit.oldPath) return true;
  const { added, removed } = changedCode(edit);
  if (isExpectedOutput(edit.path)) return false;
  if (!holdsCode(edit)) return roleOf(edit.path) === 'test' && added.length === 0 && removed.length > 0;
  const skips = (lines: readonly Line[]): number =>
    lines.filter(({ text }) => isSkip(text) || EARLY_END.test(text)).length;
  return (
    skips(added) > skips(removed) ||
    assertionsLost([edit]) > 0 ||
    (added.length === 0
      ? removed.some(({ text }) => !/\b(import|require|use|include)\b/.test(text))
      : shortensList(added, removed))
  );
}
