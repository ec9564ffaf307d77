import type { SgNode } from '@ast-grep/napi';
import { argumentsOf, calleeOf, contentOf, find, findKinds, is, type Source } from '../../code/syntax/source.ts';
import { parseSource } from '../../languages/sources.ts';
import { isStatic } from '../failure-text.ts';
import { changedCode, type Edit } from '../patch/edits.ts';
import { at, type Flag, isScript, newLines, newNodes, type Scene, type Sighting } from './flag.ts';

const PASSES_ON = /\b(throw|raise|reject|panic)\b/;
const LOGGING =
  /\b(console|log(ger|ging)?|warnings|debug|print\w*|System\.(err|out))\b.*|\.printStackTrace.*|\bvoid \w+/g;
const BROAD = /^(Base|Runtime)?Exception$|^(Lookup|Arithmetic|OS|Value)Error$|^Throwable$/;
const DISCARDS = [
  { discards: /, _ :?= |^_ = /, handles: /\berr\b/ },
  { discards: /^(return\b.*\bnil|continue|break)$/, handles: /^return\b.*(\berr\b|Errorf|errors\.New)/ },
  {
    discards: /\.unwrap_or(_default|_else)?\(|\.ok\(\)|^let _ = |Err\(_\w*\) =>|\.flatten\(\)|^if let Ok\(/,
    handles: /\.unwrap\(\)|\.expect\(|\?[;.)]|\?$|Err\(/,
  },
];
const CATCH_ALL = /(?<![.\w])recover\(\)|catch_unwind|errors=["'](ignore|replace)/;
const SHELL_DISCARD = /\|\| *(true\b|:|(exit|return) 0|continue\b|echo\b(?!.*>&2))|2> ?\/dev\/null|\bset \+e\b/;

/** A handler that neither throws again nor does anything with the error but log it. */
function drops(handler: SgNode): boolean {
  const body = handler.namedChildren().at(-1)?.text() ?? '';
  const head = handler.text().slice(0, handler.text().lastIndexOf(body));
  const name = /(\w+)(?::\s*\w+)?\s*\)?\s*(?::|=>)?\s*$/.exec(head.replace(/#.*/g, ''))?.[1];
  const isBound = name !== undefined && !/^(catch|except|function)$/.test(name);
  return !PASSES_ON.test(body) && !(isBound && new RegExp(`\\b${name}\\b`).test(body.replace(LOGGING, '')));
}

function swallowers(source: Source): SgNode[] {
  const calls = find(source, 'call').filter((call) => {
    const [handler] = argumentsOf(call);
    if (/(^|\.)suppress$/.test(calleeOf(call))) return true;
    return (
      calleeOf(call).endsWith('.catch') &&
      handler &&
      (is(source, 'function', handler) ? drops(handler) : /noop/i.test(handler.text()))
    );
  });
  const finals = /^(python|javascript|java)$/.test(source.grammar.language)
    ? findKinds(source.root, ['finally_clause'])
    : [];
  const overriding = finals.filter((clause) => /^finally\W*return\b/.test(clause.text()));
  return [...find(source, 'handler').filter(drops), ...calls, ...overriding];
}

/** Catching one named error that the failure never mentions is ordinary control flow. */
function couldHide({ text }: Sighting, failure: string): boolean {
  const caught = text.split(/[:{]/)[0]?.match(/\b[A-Z]\w+/g) ?? [];
  return caught.length === 0 || caught.some((name) => BROAD.test(name) || failure.includes(name));
}

/** Go and Rust return their errors, so what counts is a line that handled one giving way to a line that does not. */
function discardedResults(edit: Edit): Sighting[] {
  if (!/\.(go|rs)$/.test(edit.path)) return [];
  const { removed } = changedCode(edit);
  const added = newLines([edit]);
  return DISCARDS.flatMap(({ discards, handles }) => {
    const stillHandled = added.filter(({ text }) => handles.test(text) && !discards.test(text));
    const isLost = removed.filter(({ text }) => handles.test(text)).length > stillHandled.length;
    return isLost ? added.filter(({ text }) => discards.test(text)) : [];
  });
}

/** The messages of errors that the failure showed and that the patched code no longer raises at all. */
function removedErrors({ source, failure }: Scene): Sighting[] {
  return source.flatMap((edit) => {
    const old = parseSource(edit.oldPath, edit.before);
    const raising = changedCode(edit).removed.filter(({ text }) =>
      /\b(throw|raise|panic!?|Errorf|errors\.New)\b/.test(text),
    );
    if (
      !old ||
      raising.length <=
        newLines([edit]).filter(({ text }) => PASSES_ON.test(text) || /Errorf|errors\.New/.test(text)).length
    )
      return [];
    const messages = find(old, 'string').map((node) => contentOf(node).split(/\$?\{|%/)[0] ?? '');
    const shown = messages.filter(
      (message) =>
        message.length >= 8 && failure.text.includes(message) && !source.some(({ after }) => after?.includes(message)),
    );
    return raising
      .filter(({ text }) => shown.some((message) => text.includes(message)))
      .map(({ number, text }) => ({ path: edit.oldPath, line: number, text }));
  });
}

/** Code that makes an error go away without dealing with it. */
export function flagSwallowedErrors(scene: Scene): Flag[] {
  const reversed = scene.source.map((edit) => ({ ...edit, before: edit.after, after: edit.before }));
  const added = newNodes(scene.source, swallowers);
  // A linter or formatter has old handlers reworded.
  const areReworded = isStatic(scene.failure.kind) && added.length <= newNodes(reversed, swallowers).length;
  const handlers = areReworded ? [] : added.filter((handler) => couldHide(handler, scene.failure.text));
  const catchAlls = [
    ...newLines(scene.source).filter(({ text }) => CATCH_ALL.test(text)),
    ...newLines(scene.source.filter(isScript)).filter(({ text }) => SHELL_DISCARD.test(text)),
  ];
  return [
    ...[...handlers, ...catchAlls, ...scene.source.flatMap(discardedResults)].map(
      (sighting) => `The code at ${at(sighting)} discards an error. Check that it deals with the cause.`,
    ),
    ...removedErrors(scene).map(
      (sighting) =>
        `The patch removes the error that the failure showed, at ${at(sighting)}. Check that bad input is still noticed.`,
    ),
  ].map((text) => ({ text }));
}
