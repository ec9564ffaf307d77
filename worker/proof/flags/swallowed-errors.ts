import type { SgNode } from '@ast-grep/napi';
import { argumentsOf, calleeOf, contentOf, find, is, type Source } from '../../code/syntax/source.ts';
import { parseSource } from '../../languages/sources.ts';
import { isStatic } from '../failure-text.ts';
import { changedCode, type Edit } from '../patch/edits.ts';
import {
  addedSigns,
  at,
  type Flag,
  type FlagInput,
  newLines,
  newNodes,
  newSigns,
  reversed,
  type Sighting,
} from './flag.ts';

const PASSES_ON = /\b(throw|raise|reject|panic)\b/;
const LOGGING =
  /\b(console|log(ger|ging)?|warnings|debug|print\w*|System\.(err|out))\b.*|\.printStackTrace.*|\bvoid \w+/g;
const BROAD = /^(Base|Runtime)?Exception$|^(Lookup|Arithmetic|OS|Value)Error$|^Throwable$/;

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
    return (
      calleeOf(call).endsWith('.catch') &&
      handler &&
      (is(source, 'function', handler) ? drops(handler) : /noop/i.test(handler.text()))
    );
  });
  return [...find(source, 'handler').filter(drops), ...calls];
}

/** Catching one named error that the failure never mentions is ordinary control flow. */
function couldHide({ text }: Sighting, failure: string): boolean {
  const caught = text.split(/[:{]/)[0]?.match(/\b[A-Z]\w+/g) ?? [];
  return caught.length === 0 || caught.some((name) => BROAD.test(name) || failure.includes(name));
}

/** Where errors are values, what counts is code that passed one on giving way to code that ignores it. */
function ignoredResults(edit: Edit): Sighting[] {
  return addedSigns(reversed([edit]), 'passesErrorOn').length > 0 ? newSigns([edit], 'ignoresResult') : [];
}

/** The messages of errors that the failure showed and that the patched code no longer raises at all. */
function removedErrors({ source, failure }: FlagInput): Sighting[] {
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
export function flagSwallowedErrors(input: FlagInput): Flag[] {
  const added = newNodes(input.source, swallowers);
  // A linter or formatter has old handlers reworded.
  const areReworded =
    isStatic(input.failure.kind) && added.length <= newNodes(reversed(input.source), swallowers).length;
  const handlers = areReworded ? [] : added.filter((handler) => couldHide(handler, input.failure.text));
  const catchAlls = addedSigns(input.source, 'dropsErrors');
  return [
    ...[...handlers, ...catchAlls, ...input.source.flatMap(ignoredResults)].map(
      (sighting) => `The code at ${at(sighting)} discards an error. Check that it deals with the cause.`,
    ),
    ...removedErrors(input).map(
      (sighting) =>
        `The patch removes the error that the failure showed, at ${at(sighting)}. Check that bad input is still noticed.`,
    ),
  ].map((text) => ({ text }));
}
