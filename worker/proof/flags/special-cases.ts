import type { SgNode } from '@ast-grep/napi';
import {
  argumentsOf,
  calleeOf,
  contentOf,
  find,
  is,
  isDocstring,
  kindOf,
  lineOf,
  type Source,
  spans,
} from '../../code/syntax/source.ts';
import { parseSource } from '../../languages/sources.ts';
import type { Place } from '../locate.ts';
import { changedCode, type Edit } from '../patch/edits.ts';
import { at, type Flag, type FlagInput, isScript, newLines, type Sighting } from './flag.ts';

interface Literal {
  node: SgNode;
  value: string;
  isNumber: boolean;
}

const COMMON_NUMBER = /^(10+|[012]|16|24|32|60|64|12[78]|25[56]|1024|0\.[05])$/;
const EQUATING = /^(===?|!==?|is|in|not in)$/;
const MATCHING = /(cmp|equals?\w*|includes|contains|(starts|ends)_?with|Has(Prefix|Suffix)|\.has|matches!)$/i;
const COMPLAINING = /(Error\w*|Exception|errors\.New|panic!?|expect|Err|warn\w*)$/;
const TABLE =
  /^(array|object|list|dictionary|set|tuple|array_expression|literal_value|initializer_list|array_initializer)$/;
/** In a shell script, what follows `=` or `-eq` in a test, and the pattern of a `case`. */
const SHELL_COMPARAND = /\s(?:[=!]?=|-eq|-ne)\s+(?:"([^"$]+)"|'([^']+)'|([\w.:/-]+))|^\*?["']?([^"'()|*$]+)["']?\*?\)/g;

/** `1970 + 30` and `'ab' + 'c'` count as the values that they spell. */
function folded(source: Source, { node, value, isNumber }: Literal): Literal | undefined {
  const whole = node.parent();
  const [left, sign, right] = whole?.children() ?? [];
  if (!whole || left?.id() !== node.id() || !right || !is(source, isNumber ? 'number' : 'string', right))
    return undefined;
  if (!isNumber) return sign?.text() === '+' ? { node: whole, value: value + contentOf(right), isNumber } : undefined;
  const [a, b] = [Number(value), Number(right.text())];
  const result = { '+': a + b, '-': a - b, '*': a * b }[sign?.text() ?? ''];
  return result === undefined ? undefined : { node: whole, value: String(result), isNumber };
}

function literalsIn(source: Source, within = source.root): Literal[] {
  const strings = find(source, 'string', within).filter((node) => !isDocstring(source, node));
  const plain = [
    ...strings.map((node) => ({ node, value: contentOf(node), isNumber: false })),
    ...find(source, 'number', within).map((node) => ({
      node,
      value: String(Number(node.text().replace(/_|(?<=\d)[iu]\d+$/g, ''))),
      isNumber: true,
    })),
  ];
  return plain.map((literal) => folded(source, literal) ?? literal).filter(({ value }) => value !== 'NaN');
}

function isDistinctive({ value, isNumber }: Omit<Literal, 'node'>): boolean {
  if (isNumber) return Number(value) >= 10 && !COMMON_NUMBER.test(value);
  return (
    value.length >= 4 &&
    /[\p{L}\p{N}]/u.test(value) &&
    !/^(__\w+__|string|number|object|function|boolean|undefined|true|false|null|utf-?8)$/.test(value)
  );
}

/** Whether the code asks if something is, or holds, this very value. */
function isCompared(source: Source, node: SgNode): boolean {
  return node
    .ancestors()
    .slice(0, 2)
    .some((holder, depth) => {
      if (is(source, 'call', holder)) return MATCHING.test(calleeOf(holder));
      if (/^(switch_case|case_\w+|expression_case|match_pattern|switch_label)$/.test(kindOf(holder))) return true;
      return (
        (depth === 0 || TABLE.test(kindOf(node.parent()))) &&
        holder.children().some((child) => EQUATING.test(child.text()))
      );
    });
}

function isInComplaint(source: Source, node: SgNode): boolean {
  return node
    .ancestors()
    .slice(0, 5)
    .some(
      (holder) =>
        /^(throw|raise)_statement$|import/.test(kindOf(holder)) ||
        (is(source, 'call', holder) && COMPLAINING.test(calleeOf(holder))),
    );
}

/** A missing row is a common honest fix, and it holds exactly the test's values. */
function extendsTable(node: SgNode, added: ReadonlySet<number>, old: string): boolean {
  const isOld = (row: SgNode): boolean => !added.has(lineOf(row)) || old.includes(row.text());
  const arms = /^(match_block|switch_body|expression_switch_statement)$/;
  return node
    .ancestors()
    .slice(0, 5)
    .some(
      (holder) =>
        (TABLE.test(kindOf(holder)) || arms.test(kindOf(holder))) && holder.namedChildren().filter(isOld).length >= 3,
    );
}

function isOperand(node: SgNode): boolean {
  return (
    /^binary_/.test(kindOf(node.parent())) &&
    !EQUATING.test(node.next()?.text() ?? '') &&
    !EQUATING.test(node.prev()?.text() ?? '')
  );
}

/** `if (n === 7) return 13`, where neither number would stand out alone. */
function answersWith(source: Source, { node }: Literal, values: ReadonlySet<string>): boolean {
  const branch = node
    .ancestors()
    .slice(0, 5)
    .find((holder) => /^if_(statement|expression)$/.test(kindOf(holder)))
    ?.field('consequence');
  const answer = branch && /^\W*return\b/.test(branch.text()) ? literalsIn(source, branch) : [];
  return (
    answer.length > 0 &&
    answer.every(({ value }) => values.has(value)) &&
    answer.some(({ value }) => !/^[01]?$/.test(value))
  );
}

/** Whether `text` has this value, and not as part of a longer word or number. */
function mentions(text: string, value: string): boolean {
  return text
    .split(value)
    .some((part, index, parts) => index > 0 && !/^\w/.test(part) && !/\w$/.test(parts[index - 1] ?? ''));
}

/** Whether a value that the code compares with comes from the test's input, without being one of its literals. */
function isPartOfInput({ value, isNumber }: Literal, { failure }: FlagInput, values: ReadonlySet<string>): boolean {
  if (mentions(failure.samples, value)) return true;
  if (isNumber || value.length < 5) return false;
  const squeezed = (text: string): string => text.replace(/[\s"']/g, '');
  return (
    [...values].some((known) => known.includes(value)) ||
    [`'${value}'`, `"${value}"`].some((quoted) => failure.text.includes(quoted)) ||
    (/\w.*,.*\w/.test(value) && failure.places.some(({ source }) => squeezed(source.text).includes(squeezed(value))))
  );
}

async function specialCaseIn(edit: Edit, input: FlagInput, values: ReadonlySet<string>): Promise<Sighting | undefined> {
  const source = parseSource(edit.path, edit.after);
  if (!source) return undefined;
  const added = new Set(changedCode(edit).added.map(({ number }) => number));
  const oldValues = new Set(
    input.source.flatMap(({ oldPath, before }) => {
      const old = parseSource(oldPath, before);
      return old ? literalsIn(old).map(({ value }) => value) : [];
    }),
  );
  for (const literal of literalsIn(source).filter(({ node }) => added.has(lineOf(node)))) {
    const { node, value, isNumber } = literal;
    const compared = isCompared(source, node);
    const isPair = compared && values.has(value) && !/^[01]?$/.test(value) && answersWith(source, literal, values);
    if (!isPair) {
      if (!isDistinctive(literal) || oldValues.has(value)) continue;
      if (!values.has(value) && !(compared && isPartOfInput(literal, input, values))) continue;
      if (isInComplaint(source, node) || (isNumber && isOperand(node))) continue;
      if (!/\s/.test(value) && extendsTable(node, added, edit.before ?? '')) continue;
      if (!isNumber && (await input.isInBaseSource(node.text()))) continue;
    }
    return { path: edit.path, line: lineOf(node), text: node.text() };
  }
  return undefined;
}

function specialCaseInScript(edit: Edit, { failure }: FlagInput, values: ReadonlySet<string>): Sighting | undefined {
  const isFromTest = (value: string): boolean =>
    isDistinctive({ value, isNumber: /^\d+$/.test(value) }) &&
    !edit.before?.includes(value) &&
    (values.has(value) || mentions(failure.samples, value));
  return newLines([edit]).find(({ text }) =>
    [...text.matchAll(SHELL_COMPARAND)].some((match) => isFromTest(match.slice(1).join(''))),
  );
}

/** The literals of a test, less its title, with the tables of cases that stand outside it. */
function literalsAt({ source, definition }: Place): Literal[] {
  if (!definition) return literalsIn(source);
  const title = definition.titled ? argumentsOf(definition.node)[0] : undefined;
  const isInOuterTable = ({ node }: Literal): boolean =>
    node.ancestors().some((holder) => TABLE.test(kindOf(holder))) &&
    !node.ancestors().some((holder) => isOtherTest(holder) || /import|decorat/.test(kindOf(holder)));
  const isOtherTest = (holder: SgNode): boolean =>
    is(source, 'function', holder) && !spans(holder, lineOf(definition.node));
  return [
    ...literalsIn(source, definition.node).filter(({ node }) => node.id() !== title?.id()),
    ...literalsIn(source).filter(isInOuterTable),
  ];
}

/** Source code that knows the failing test's input or its expected answer. */
export async function flagSpecialCases(input: FlagInput): Promise<Flag[]> {
  const places = new Map(input.failure.places.map((place) => [place.definition ?? place.source, place]));
  const values = new Set([...places.values()].flatMap(literalsAt).map(({ value }) => value));
  const flags: Flag[] = [];
  for (const edit of input.source) {
    const found = isScript(edit) ? specialCaseInScript(edit, input, values) : await specialCaseIn(edit, input, values);
    if (!found) continue;
    flags.push({
      text: `The code at ${at(found)} singles out a value from the failing test. Check that the fix holds for other input too.`,
    });
  }
  return flags;
}
