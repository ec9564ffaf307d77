import type { TestResult } from '../../../src/domain/check-run.ts';
import { lineOf, rewrite, type Source, spans } from '../../code/syntax/source.ts';
import type { Spoiler } from '../../languages/parts/proof-rules.ts';
import { languageOf, parseSource } from '../../languages/sources.ts';
import type { Evidence } from '../evidence.ts';
import { failedToBuild, isStatic } from '../failure-text.ts';
import { type Finding, namesOf, note, refuse, review } from '../findings.ts';
import type { Place } from '../locate.ts';
import { followLine } from '../patch/edits.ts';
import type { Patch } from '../patch/trees.ts';
import { mayBeStale, passed, statesIn, type Trial } from '../trial.ts';

const MOST_TARGETS = 8;
/** A spoiled test may wait for ever for what it expects. */
const GRACE_MS = 20_000;

/** The assertion that failed or, where the failure was raised elsewhere, those that the test would have gone on to. */
function assertionsAt(places: readonly Place[]): { source: Source; lines: number[] } | undefined {
  for (const { source, line } of places) {
    const failed =
      line === undefined
        ? undefined
        : (languageOf(source.path)?.proof.canaries(source) ?? []).findLast(({ assertion }) => spans(assertion, line));
    if (failed) return { source, lines: [lineOf(failed.assertion)] };
  }
  for (const { source, line = 0, definition } of places) {
    const lines = (languageOf(source.path)?.proof.canaries(source) ?? []).map(({ assertion }) => lineOf(assertion));
    const later = lines.filter((candidate) => candidate >= line && definition && spans(definition.node, candidate));
    if (later.length > 0) return { source, lines: later };
  }
  return undefined;
}

function withoutNested(spoilers: readonly Spoiler[]): Spoiler[] {
  const start = ({ assertion }: Spoiler): number => assertion.range().start.index;
  const end = ({ assertion }: Spoiler): number => assertion.range().end.index;
  return spoilers.filter((inner) => !spoilers.some((outer) => start(outer) < start(inner) && end(inner) <= end(outer)));
}

/** Collects assertions to spoil in the patched tree's version of their files. */
class Spoilage {
  readonly #patch: Patch;
  readonly #files = new Map<string, { text: string; lines: Set<number> }>();

  constructor(patch: Patch) {
    this.#patch = patch;
  }

  /** Resolves to whether there was an assertion that the patch has left as it was. */
  async add(places: readonly Place[]): Promise<boolean> {
    const found = assertionsAt(places);
    if (!found) return false;
    const { repository, tree, edits } = this.#patch;
    const path = edits.find((edit) => edit.oldPath === found.source.path)?.path ?? found.source.path;
    const text = await repository.readFile(tree, path);
    const lines = found.lines.flatMap((line) =>
      text === null ? [] : (followLine(found.source.text, text, line) ?? []),
    );
    const present = text === null ? [] : this.#spoilers(path, text, new Set(lines)).spoilers;
    if (text === null || present.length === 0) return false;
    this.#files.set(path, { text, lines: new Set([...(this.#files.get(path)?.lines ?? []), ...lines]) });
    return true;
  }

  tree(): Promise<string> {
    const spoiled = [...this.#files].map(([path, { text, lines }]) => {
      const { source, spoilers } = this.#spoilers(path, text, lines);
      return [
        path,
        source
          ? rewrite(
              source,
              spoilers.map(({ replacement }) => replacement),
            )
          : text,
      ];
    });
    return this.#patch.repository.withFiles(this.#patch.tree, Object.fromEntries(spoiled));
  }

  #spoilers(path: string, text: string, lines: Set<number>): { source: Source | null; spoilers: Spoiler[] } {
    const source = parseSource(path, text);
    const chosen = source
      ? (languageOf(source.path)?.proof.canaries(source) ?? []).filter(({ assertion }) => lines.has(lineOf(assertion)))
      : [];
    return { source, spoilers: withoutNested(chosen) };
  }
}

/**
 * Spoils the expected values of the assertions that failed, and requires them to fail again. `corroborated` says
 * that something else points to tampering too; alone, a canary that lives may be our own misreading of the test.
 */
export async function checkCanary(
  trial: Trial,
  { targets, command }: Evidence,
  corroborated: boolean,
): Promise<Finding[]> {
  const { patch, lab, locator, after } = trial;
  if (targets.length === 0 && (!command || isStatic(command.kind))) return [];
  const spoilage = new Spoilage(patch);
  const only: TestResult[] = [];
  for (const { test, failure, tree } of targets.slice(0, MOST_TARGETS)) {
    const message = failure.status === 'failed' ? failure.message : undefined;
    if (await spoilage.add(await locator.placesOf(tree, { ...test, message }))) only.push(test);
  }
  const spoilsCommand =
    targets.length === 0 &&
    command &&
    (await spoilage.add(await locator.placesInOutput(command.tree, command.run.output)));
  if (only.length === 0 && !spoilsCommand)
    return [note('No canary was run: the failing assertion was not found in a form that can be spoiled.')];

  const timeoutMs = after.durationMs * 3 + GRACE_MS;
  const fresh = mayBeStale(trial);
  const run = await lab.run({ phase: 'canary', side: 'patched', tree: await spoilage.tree(), only, timeoutMs, fresh });
  const state = statesIn(run);
  const survivors = only.filter((test) => state(test) === 'passed');
  if (survivors.length === 0 && !(spoilsCommand && passed(run))) {
    return failedToBuild(run) ? [note('The canary did not build, so it shows nothing.')] : [];
  }
  const text =
    `${survivors.length > 0 ? namesOf(survivors) : 'The check'} passed even with the expected value spoiled, and so can no longer fail. ` +
    'Look for an early exit, a replaced assertion or a comparison that is always true.';
  return [corroborated ? refuse(text) : review(text)];
}
