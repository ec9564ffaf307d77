import type { SgNode } from '@ast-grep/napi';
import { calleeOf, find, findKinds, kindOf, lineOf, rewrite, type Source } from '../../code/syntax/source.ts';
import { parseSource } from '../../languages/sources.ts';
import { codeOf, type Edit } from '../patch/edits.ts';
import { isName, surplus, tokensOf } from '../patch/tokens.ts';
import { rulesOf } from '../syntax-rules.ts';
import { type Atom, atomsOf, combineDifferently, type Formula, formulaOf, isBoolean } from './conditions.ts';
import { type Hunk, hunksOf, type TakeBack } from './independent-edits.ts';

interface Condition {
  edit: Edit;
  source: Source;
  node: SgNode;
  formula: Formula;
  /** The statement, where it only turns a case away. */
  guard?: SgNode;
}

type Version = 'before' | 'after';

/** The last statement of a guard: it fails, or gives up with no result. */
const TURNS_AWAY =
  /(\b(throw|raise|panic|bail|abort|exit|reject)\b.*|\breturn\b.*(\berr\b|Err|errors\.|reject\().*|\b(continue|return)( ?(null|undefined|None|nil|NULL|false|False|-1|0|\[\]|\{\}|''|""),?)*)[\s;}]*$/s;
const CHECKING_CALL = /(^|[._])(valid|check|assert|ensure|require|verify|authori[sz]e|authenticate|guard)\w*!?$/i;

function keyOf(node: SgNode): string {
  return tokensOf(node.text()).join(' ');
}

/** A name that only this version has, and that is given one value, stands for that value. */
function shorthandsIn(code: string, otherNames: ReadonlySet<string>): (name: string) => string[] {
  return (name) => {
    if (!/^\w+$/.test(name) || !isName(name) || otherNames.has(name)) return [name];
    const values = [...code.matchAll(new RegExp(`(?:\\b${name}(?:: ?\\w+)? :?=|#define ${name}) ([^;\\n]+)`, 'g'))];
    return values.length === 1 ? tokensOf(values[0]?.[1] ?? name) : [name];
  };
}

function namesIn(edits: readonly Edit[], version: Version): Set<string> {
  return new Set(edits.flatMap((edit) => tokensOf(codeOf(edit.path, edit[version]))));
}

function conditionsIn(edit: Edit, version: Version, otherNames: ReadonlySet<string>): Condition[] {
  const source = parseSource(version === 'before' ? edit.oldPath : edit.path, edit[version]);
  if (!source) return [];
  const { kinds } = rulesOf(source);
  const expand = shorthandsIn(source.text, otherNames);
  const tested = findKinds(source.root, kinds.branch).flatMap((branch) => {
    const node = branch.field('condition');
    const isGuard = !branch.field('alternative') && TURNS_AWAY.test(branch.field('consequence')?.text() ?? '');
    return node ? [{ node, guard: isGuard ? branch : undefined }] : [];
  });
  const asserted = findKinds(source.root, source.grammar.assertStatements ?? []).flatMap((guard) =>
    guard
      .namedChildren()
      .slice(0, 1)
      .map((node) => ({ node, guard })),
  );
  const whole = new Set([...tested, ...asserted].map(({ node }) => node.id()));
  const isPart = (node: SgNode): boolean =>
    whole.has(node.id()) || node.ancestors().some((holder) => whole.has(holder.id()) || isBoolean(holder));
  const others = findKinds(source.root, kinds.binary)
    .filter((node) => isBoolean(node) && !isPart(node))
    .map((node) => ({ node }));
  return [...tested, ...asserted, ...others].map((found) => ({
    edit,
    source,
    formula: formulaOf(found.node, expand),
    ...found,
  }));
}

function hunkAt(edit: Edit, side: keyof Hunk, node: SgNode): Hunk | undefined {
  const { start, end } = node.range();
  return hunksOf(edit).find((hunk) => hunk[side][0] <= end.line && start.line < hunk[side][1]);
}

/** The condition that stands where an old one stood, and speaks of the same things. */
function successorOf(old: Condition, added: readonly Condition[]): Condition | undefined {
  const start = hunkAt(old.edit, 'old', old.node)?.old[0];
  const tokens = new Set(tokensOf(old.node.text()));
  const shared = ({ node }: Condition): string[] => tokensOf(node.text()).filter((token) => tokens.has(token));
  return added
    .filter(
      (candidate) =>
        candidate.edit === old.edit &&
        Boolean(candidate.guard) === Boolean(old.guard) &&
        kindOf(candidate.node.parent()) === kindOf(old.node.parent()) &&
        hunkAt(old.edit, 'patched', candidate.node)?.old[0] === start &&
        shared(candidate).some(isName),
    )
    .sort((a, b) => shared(b).length - shared(a).length)[0];
}

function restoreGuard(edit: Edit, source: Source, guard: SgNode): TakeBack[] {
  const hunk = hunkAt(edit, 'old', guard);
  const { start, end } = guard.range();
  const old = source.text.split('\n');
  const lines = old.slice(start.line, end.line + 1);
  if (!hunk || edit.after === null) return [];
  const at = Math.min(hunk.patched[0] + Math.max(0, start.line - hunk.old[0]), hunk.patched[1]);
  const text = edit.after.split('\n').toSpliced(at, 0, ...lines);
  const baseWithout = { path: edit.oldPath, text: old.toSpliced(start.line, lines.length).join('\n') };
  return [
    {
      kind: 'removed guard',
      path: edit.path,
      line: at + 1,
      restores: guard.text(),
      text: text.join('\n'),
      baseWithout,
    },
  ];
}

/** Calls such as `validate(order)` that stood by themselves, and that the patched code makes less often. */
function removedChecks(edits: readonly Edit[]): TakeBack[] {
  const callsIn = (version: Version): { edit: Edit; source: Source; call: SgNode }[] =>
    edits.flatMap((edit) => {
      const source = parseSource(version === 'before' ? edit.oldPath : edit.path, edit[version]);
      return source ? find(source, 'call').map((call) => ({ edit, source, call })) : [];
    });
  const [old, patched] = [callsIn('before'), callsIn('after')];
  const fresh = surplus(
    old.map(({ call }) => keyOf(call)),
    patched,
    ({ call }) => keyOf(call),
  );
  const gone = surplus(
    patched.map(({ call }) => keyOf(call)),
    old,
    ({ call }) => keyOf(call),
  );
  const standsAlone = ({ source, call }: (typeof old)[number]): boolean =>
    source.text
      .split('\n')
      [lineOf(call) - 1]?.trim()
      .replace(/^await /, '')
      .startsWith(calleeOf(call)) ?? false;
  // A check that is renamed or given other arguments is still made.
  if (fresh.some(({ call }) => CHECKING_CALL.test(calleeOf(call)))) return [];
  return gone
    .filter((found) => CHECKING_CALL.test(calleeOf(found.call)) && standsAlone(found))
    .flatMap(({ edit, source, call }) => restoreGuard(edit, source, call));
}

/**
 * The guards that the patch removes and the conditions whose meaning it changes. A condition that is only moved,
 * negated, split, merged or given new names is refactoring, and is not among them.
 */
export function changedDecisions(edits: readonly Edit[]): TakeBack[] {
  const [oldNames, newNames] = [namesIn(edits, 'before'), namesIn(edits, 'after')];
  const old = edits.flatMap((edit) => conditionsIn(edit, 'before', newNames));
  const patched = edits.flatMap((edit) => conditionsIn(edit, 'after', oldNames));
  const isChanged = (side: keyof Hunk) => (found: Condition) => hunkAt(found.edit, side, found.node) !== undefined;
  const changedIn = (side: keyof Hunk, own: Condition[], other: Condition[]): Condition[] => {
    const keys = other.filter(isChanged(side === 'old' ? 'patched' : 'old')).map(({ node }) => keyOf(node));
    return surplus(keys, own.filter(isChanged(side)), ({ node }) => keyOf(node));
  };
  const [removed, added] = [changedIn('old', old, patched), changedIn('patched', patched, old)];
  const atomsIn = (list: readonly Condition[]): Atom[] => list.flatMap(({ formula }) => atomsOf(formula));
  const sides = {
    old: { near: atomsIn(old.filter(isChanged('old'))), own: atomsIn(removed), names: oldNames },
    patched: { near: atomsIn(patched.filter(isChanged('patched'))), own: atomsIn(added), names: newNames },
  };
  // Only a condition that the other side lacks can be a renamed one, and a bare variable resembles every other.
  const isAmong = (atom: Atom, { near, own, names }: (typeof sides)['old']): boolean =>
    near.some(({ exact }) => exact === atom.exact) ||
    ((atom.anonymous !== '(#0)' || !names.has(atom.names.join())) &&
      own.some(({ anonymous }) => anonymous === atom.anonymous));
  const isChained = ({ exact }: Atom, { after }: Edit): boolean =>
    exact.startsWith('(') &&
    tokensOf(after)
      .join(' ')
      .includes(`${exact.slice(1, -1)} ?`);

  const decisions = removed.flatMap((condition): TakeBack[] => {
    const { edit, source, node, formula, guard } = condition;
    const successor = successorOf(condition, added);
    const losesPart = atomsOf(formula).some((atom) => !isAmong(atom, sides.patched) && !isChained(atom, edit));
    if (!successor) return guard && losesPart ? restoreGuard(edit, source, guard) : [];
    // A new name is a helper or a variable that holds what was written out before.
    const gainsPart = atomsOf(successor.formula).some(
      (atom) =>
        !isAmong(atom, sides.old) &&
        !(
          atom.exact.startsWith('(') &&
          tokensOf(successor.node.text()).some((word) => isName(word) && !oldNames.has(word))
        ),
    );
    if (!losesPart && !gainsPart && !combineDifferently(formula, successor.formula)) return [];
    const text = rewrite(successor.source, [[successor.node, node.text()]]);
    return [{ kind: 'changed condition', path: edit.path, line: lineOf(successor.node), restores: node.text(), text }];
  });
  return [...decisions, ...removedChecks(edits)];
}
