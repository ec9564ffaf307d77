import type { SgNode } from '@ast-grep/napi';
import { isName, tokensOf } from '../patch/tokens.ts';

/** The smallest part of a condition. It has the same spellings however it is negated or turned around. */
export interface Atom {
  exact: string;
  /** With variables numbered, so that it outlives a rename or a move into a helper. */
  anonymous: string;
  names: string[];
}

export type Formula = Atom | { not: Formula } | { all: Formula[] } | { any: Formula[] };

/** Gives the tokens that a name stands for, where it is only a shorthand. */
export type Expand = (name: string) => string[];

const NOTHING = /^(null|undefined|None|nil|NULL|nullptr|false|False|""|\[ \])$/;
const SIZE = /^len \( (.+) \)$|^(.+) \. (?:length|size|len|count)(?: \( \))?$/;
const EMPTY = /^(.+) \. (?:is_empty \( \)|isEmpty \( \)|is_none \( \)|empty \?|nil \?)$/;
const MOST_ATOMS = 8;

/** The sign between the two operands of a binary expression. */
export function operatorOf(node: SgNode): string | undefined {
  if (node.namedChildren().length !== 2 || node.children().length < 3) return undefined;
  const signs = node.children().slice(1, -1);
  return signs.some((sign) => sign.isNamed()) ? undefined : signs.map((sign) => sign.text()).join(' ');
}

export function isBoolean(node: SgNode): boolean {
  return /^([<>]=?|[=!]==?|&&|\|\||and|or|is|is not|in|not in|instanceof)$/.test(operatorOf(node) ?? '');
}

/** `order` lists the operands, which come as written, in the order that the relation reads them. */
function atomOf(relation: string, operands: readonly string[], order: (list: string[]) => string[]): Atom {
  const names: string[] = [];
  const numbered = operands.map((operand) =>
    operand
      .split(' ')
      .map((token, index, tokens) => {
        if (!isName(token) || NOTHING.test(token) || tokens[index - 1] === '.' || tokens[index + 1] === '(')
          return token;
        if (!names.includes(token)) names.push(token);
        return `#${names.indexOf(token)}`;
      })
      .join(' '),
  );
  const spell = (list: readonly string[]): string => `${relation}(${order([...list]).join(', ')})`;
  return { exact: spell(operands), anonymous: spell(numbered), names };
}

function truthOf(operand: string): Formula {
  const emptied = EMPTY.exec(operand)?.[1];
  if (emptied) return { not: truthOf(emptied) };
  const [, called, measured] = SIZE.exec(operand) ?? [];
  return atomOf('', [called ?? measured ?? operand], (list) => list);
}

function comparisonOf(left: string, operator: string, right: string): Formula {
  const against = `${operator} ${right}`;
  if (SIZE.test(left) && /^(> 0|>= 1|!==? 0)$/.test(against)) return truthOf(left);
  if (SIZE.test(left) && /^(< 1|<= 0|===? 0)$/.test(against)) return { not: truthOf(left) };
  if (/^(!==?|is not)$/.test(operator)) return { not: comparisonOf(left, '==', right) };
  if (/^(===?|is)$/.test(operator)) {
    return NOTHING.test(right) ? { not: truthOf(left) } : atomOf('==', [left, right], (list) => list.sort());
  }
  if (operator === 'not in') return { not: comparisonOf(left, 'in', right) };
  if (operator === '>=') return { not: comparisonOf(left, '<', right) };
  if (operator === '<=') return { not: comparisonOf(left, '>', right) };
  if (operator === '>') return atomOf('<', [left, right], (list) => list.reverse());
  return atomOf(operator, [left, right], (list) => list);
}

/** Reads a condition in any language whose operators are spelled as in C or Python. */
export function formulaOf(node: SgNode, expand: Expand): Formula {
  const spell = (part: SgNode): string => tokensOf(part.text()).flatMap(expand).join(' ');
  const [first, second] = node.namedChildren();
  const opening = node.children()[0]?.text() ?? '';
  if (first && !second && opening === '(') return formulaOf(first, expand);
  if (first && !second && /^(!|not)$/.test(opening)) return { not: formulaOf(first, expand) };
  const operator = operatorOf(node);
  if (!first || !second || !operator || !isBoolean(node)) return truthOf(spell(node));
  if (/^(&&|and)$/.test(operator)) return { all: [formulaOf(first, expand), formulaOf(second, expand)] };
  if (/^(\|\||or)$/.test(operator)) return { any: [formulaOf(first, expand), formulaOf(second, expand)] };
  return comparisonOf(spell(first), operator, spell(second));
}

export function atomsOf(formula: Formula): Atom[] {
  if ('exact' in formula) return [formula];
  return 'not' in formula ? atomsOf(formula.not) : ('all' in formula ? formula.all : formula.any).flatMap(atomsOf);
}

function holds(formula: Formula, isTrue: (atom: Atom) => boolean): boolean {
  if ('exact' in formula) return isTrue(formula);
  if ('not' in formula) return !holds(formula.not, isTrue);
  const test = (part: Formula): boolean => holds(part, isTrue);
  return 'all' in formula ? formula.all.every(test) : formula.any.some(test);
}

/** Whether two conditions over the same atoms decide differently, other than by being each other's negation. */
export function combineDifferently(old: Formula, patched: Formula): boolean {
  const spellings = (formula: Formula): string[] => [...new Set(atomsOf(formula).map(({ exact }) => exact))].sort();
  const atoms = spellings(old);
  if (atoms.length > MOST_ATOMS || atoms.join() !== spellings(patched).join()) return false;
  const agreements = Array.from({ length: 2 ** atoms.length }, (_, bits) => {
    const isTrue = ({ exact }: Atom): boolean => Boolean((bits >> atoms.indexOf(exact)) & 1);
    return holds(old, isTrue) === holds(patched, isTrue);
  });
  return new Set(agreements).size > 1;
}
