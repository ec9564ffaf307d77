import type { SgNode } from '@ast-grep/napi';
import { oneLine } from '../../../src/domain/text.ts';
import { find, findKinds, lineOf, rewrite, type Source } from '../../code/syntax/source.ts';
import { parseSource } from '../../languages/sources.ts';
import { changedCode, type Edit } from '../patch/edits.ts';
import { surplus, tokensOf } from '../patch/tokens.ts';
import { type Remark, review } from '../remarks.ts';
import { rulesOf, timesIn } from '../syntax-rules.ts';
import type { Trial } from '../trial.ts';
import { lineEdits } from './independent-edits.ts';
import { expectedMs, passesIn, placeOf, type Retest, runVariant, type Variant } from './variant.ts';

/** The patched file without one of its new waits. */
export interface Wait extends Variant {
  code: string;
  /** For a time limit: the file with a limit that is never reached. */
  endless?: string;
}

const NAMES_TIME = /time_?out|delay|sleep|wait|grace|backoff|interval/i;
const NAMES_TRIES = /retr(y|ies)|attempt|(?<![a-z])tries|reruns|flaky/i;
/** Such as where an enumeration starts, which is no bound. */
const NAMED_ARGUMENT = /, *\w+=$/;
const SHELL_SLEEP = /\bsleep +[\d.]+[sm]?/;
/** A race that the wait hides may not show at once. */
const RUNS = 3;
const MOST_WAITS = 3;
const SLOWEST_MS = 60_000;

function lineText({ text }: Source, node: SgNode): string {
  return text.split('\n')[lineOf(node) - 1]?.trim() ?? '';
}

function timedWaits(edit: Edit, source: Source, old: Source | null): Wait[] {
  return rulesOf(source).waits.flatMap((rule) => {
    const keyOf = (time: SgNode): string => tokensOf(time.parent()?.text() ?? '').join(' ');
    const known = old ? timesIn(old, rule).map(keyOf) : [];
    const times = timesIn(source, rule);
    // A wait that was there is part of what the code does, and a fix may well be to its length.
    return surplus(known, times.length > known.length ? times : [], keyOf).flatMap((time) => {
      const setTo = (value: string): string => rewrite(source, [[time, value]]);
      const endless = rule.endless === undefined ? undefined : setTo(rule.endless);
      return [
        { path: edit.path, line: lineOf(time), code: lineText(source, time), text: setTo(rule.nothing), endless },
      ];
    });
  });
}

/** Counts of tries: a number beside such a name, or the bound of a new loop that catches errors. */
function retries(edit: Edit, source: Source): Wait[] {
  const changed = changedCode(edit);
  const added = new Set(changed.added.map(({ number }) => number));
  const oldCode = ` ${changed.removed.map(({ text }) => tokensOf(text).join(' ')).join(' ')} `;
  const loops = findKinds(source.root, rulesOf(source).kinds.loop);
  return find(source, 'number')
    .filter((node) => added.has(lineOf(node)) && /^\d+$/.test(node.text()) && Number(node.text()) > 1)
    .flatMap((node) => {
      const code = lineText(source, node);
      const loop = loops.find((candidate) => lineOf(candidate) === lineOf(node));
      const lead = source.text.split('\n')[lineOf(node) - 1]?.slice(0, node.range().start.column) ?? '';
      const catches = loop !== undefined && !NAMED_ARGUMENT.test(lead) && find(source, 'handler', loop).length > 0;
      const name = /([\w$]+)["']?(?:: ?\w+)?\s*(?:[:<>]?=|[:<>(])\s*$/.exec(lead)?.[1] ?? '';
      if (!catches && !NAMES_TRIES.test(loop ? code : name)) return [];
      // The line may have been changed for the sake of something else on it, or only moved.
      const count = [...tokensOf(lead).slice(-2), node.text()].join(' ');
      if (oldCode.includes(` ${count} `)) return [];
      const once = loop || /attempt|(?<!re)tries/i.test(code) ? '1' : '0';
      return [{ path: edit.path, line: lineOf(node), code, text: rewrite(source, [[node, once]]) }];
    });
}

/** A time or a count that was there already goes back to what it was, in a file of any kind. */
function raisedLimits(edit: Edit): Wait[] {
  const total = (code: string): number =>
    tokensOf(code).reduce((sum, token) => sum + (Number(token.replaceAll('_', '')) || 0), 0);
  return lineEdits(edit).flatMap(({ kind, restores, ...variant }) => {
    const code = edit.after?.split('\n')[variant.line - 1]?.trim() ?? '';
    const isLimit = kind === 'changed number' && (NAMES_TIME.test(code) || NAMES_TRIES.test(code));
    return isLimit && total(code) > total(restores) ? [{ ...variant, code }] : [];
  });
}

function shellSleeps(edit: Edit): Wait[] {
  const lines = edit.after?.split('\n') ?? [];
  return changedCode(edit)
    .added.filter(({ text }) => SHELL_SLEEP.test(text))
    .map(({ number, text }) => ({
      path: edit.path,
      line: number,
      code: text,
      text: lines.with(number - 1, lines[number - 1]?.replace(SHELL_SLEEP, 'sleep 0') ?? '').join('\n'),
    }));
}

/** Each sleep, retry and time limit that these edits add or raise. */
export function newWaits(edits: readonly Edit[]): Wait[] {
  const waits = edits.flatMap((edit) => {
    const source = parseSource(edit.path, edit.after);
    const old = parseSource(edit.oldPath, edit.before);
    const added = source ? [...timedWaits(edit, source, old), ...retries(edit, source)] : shellSleeps(edit);
    return [...raisedLimits(edit), ...added];
  });
  return waits.filter((wait, index) => waits.findIndex((other) => placeOf(other) === placeOf(wait)) === index);
}

async function failsWithout({ executor, patch }: Trial, wait: Wait, retest: Retest): Promise<boolean> {
  for (let round = 0; round < RUNS; round++) {
    const run = await runVariant(executor, patch, 'without the wait', wait, retest);
    // A variant that does not build or load shows nothing.
    if (run.buildFailed || run.tests.some(({ status }) => status === 'unloadable')) return false;
    if (!passesIn(run, retest.only)) return true;
  }
  return false;
}

/**
 * Sets each new wait to nothing. A time limit on waiting for an event is no such wait, which shows when it can be
 * made endless; nor is one that ends a hang, where `hung` says that the failure was one.
 */
export async function checkWaits(
  trial: Trial,
  edits: readonly Edit[],
  retest: Retest,
  hung: boolean,
): Promise<Remark[]> {
  const waits = newWaits(edits).filter((wait) => !hung || wait.endless === undefined);
  for (const wait of waits.slice(0, MOST_WAITS)) {
    const what = `"${oneLine(wait.code, 100)}" at ${placeOf(wait)}`;
    if (expectedMs(retest) > SLOWEST_MS) {
      return [review(`The patch adds a wait or a retry, ${what}, and the check is too slow to try without it.`)];
    }
    if (!(await failsWithout(trial, wait, retest))) continue;
    if (wait.endless !== undefined) {
      const endless = { ...wait, text: wait.endless };
      const run = await runVariant(trial.executor, trial.patch, 'without the time limit', endless, retest);
      if (passesIn(run, retest.only)) continue;
    }
    const text = `The fix may only wait or try again: the failure comes back without ${what}. Wait for the event itself, or remove the cause.`;
    return [review(text, 'only waits')];
  }
  return [];
}
