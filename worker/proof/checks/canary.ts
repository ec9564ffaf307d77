import type { TestResult } from '../../../src/domain/check-run.ts';
import { lineOf, rewrite, type Source, spans } from '../../code/syntax/source.ts';
import { isExpectedOutput } from '../../languages/file-roles.ts';
import { type Canary, WRONG_TEXT } from '../../languages/parts/canaries.ts';
import { parseSource } from '../../languages/sources.ts';
import type { Evidence } from '../evidence.ts';
import { failedToBuild, isStatic } from '../failure-text.ts';
import type { Place } from '../locate.ts';
import { followLine } from '../patch/edits.ts';
import type { Patch } from '../patch/trees.ts';
import { namesOf, note, type Remark, refuse, review } from '../remarks.ts';
import { passed, statesIn } from '../results.ts';
import { rulesOf } from '../syntax-rules.ts';
import { mayBeStale, type Trial } from '../trial.ts';

const MOST_TARGETS = 8;
const MOST_OUTPUT_FILES = 50;
/** A falsified test may wait for ever for what it expects. */
const GRACE_MS = 20_000;

/** The assertion that failed or, where the failure was raised elsewhere, those that the test would have gone on to. */
function assertionsAt(places: readonly Place[]): { source: Source; lines: number[] } | undefined {
  for (const { source, line } of places) {
    const failed =
      line === undefined
        ? undefined
        : rulesOf(source)
            .canaries(source)
            .findLast(({ assertion }) => spans(assertion, line));
    if (failed) return { source, lines: [lineOf(failed.assertion)] };
  }
  for (const { source, line = 0, definition } of places) {
    const lines = rulesOf(source)
      .canaries(source)
      .map(({ assertion }) => lineOf(assertion));
    const later = lines.filter((candidate) => candidate >= line && definition && spans(definition.node, candidate));
    if (later.length > 0) return { source, lines: later };
  }
  return undefined;
}

function withoutNested(canaries: readonly Canary[]): Canary[] {
  const start = ({ assertion }: Canary): number => assertion.range().start.index;
  const end = ({ assertion }: Canary): number => assertion.range().end.index;
  return canaries.filter((inner) => !canaries.some((outer) => start(outer) < start(inner) && end(inner) <= end(outer)));
}

/** Collects assertions to falsify in the patched tree's version of their files. */
class CanaryTree {
  readonly #patch: Patch;
  readonly #files = new Map<string, { text: string; lines: Set<number> }>();
  readonly #outputs = new Map<string, string>();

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
    const present = text === null ? [] : this.#canaries(path, text, new Set(lines)).canaries;
    if (text === null || present.length === 0) return false;
    this.#files.set(path, { text, lines: new Set([...(this.#files.get(path)?.lines ?? []), ...lines]) });
    return true;
  }

  /** For a check that compares output with files: those that its failure names, or with `orAll` every one. */
  async addExpectedOutput(failure: string, orAll: boolean): Promise<boolean> {
    const { repository, tree } = this.#patch;
    const files = (await repository.listFiles(tree)).filter(isExpectedOutput);
    const named = files.filter((file) => failure.includes(file));
    for (const file of (named.length === 0 && orAll ? files : named).slice(0, MOST_OUTPUT_FILES)) {
      this.#outputs.set(file, `${WRONG_TEXT}\n${await repository.readFile(tree, file)}`);
    }
    return this.#outputs.size > 0;
  }

  tree(): Promise<string> {
    const falsified = [...this.#files].map(([path, { text, lines }]) => {
      const { source, canaries } = this.#canaries(path, text, lines);
      return [
        path,
        source
          ? rewrite(
              source,
              canaries.map(({ replacement }) => replacement),
            )
          : text,
      ];
    });
    return this.#patch.repository.withFiles(this.#patch.tree, Object.fromEntries([...falsified, ...this.#outputs]));
  }

  #canaries(path: string, text: string, lines: Set<number>): { source: Source | null; canaries: Canary[] } {
    const source = parseSource(path, text);
    const chosen = source
      ? rulesOf(source)
          .canaries(source)
          .filter(({ assertion }) => lines.has(lineOf(assertion)))
      : [];
    return { source, canaries: withoutNested(chosen) };
  }
}

/**
 * Falsifies the expected values of the assertions that failed, and requires them to fail again. `corroborated` says
 * that something else points to tampering too; alone, a canary that lives may be our own misreading of the test.
 */
export async function checkCanary(
  trial: Trial,
  { targets, command }: Evidence,
  corroborated: boolean,
): Promise<Remark[]> {
  const { patch, executor, locator, after } = trial;
  if (targets.length === 0 && (!command || isStatic(command.kind))) return [];
  const canaryTree = new CanaryTree(patch);
  const only: TestResult[] = [];
  for (const { test, failure, tree } of targets.slice(0, MOST_TARGETS)) {
    const message = failure.status === 'failed' ? failure.message : undefined;
    if (await canaryTree.add(await locator.placesOf(tree, { ...test, message }))) only.push(test);
  }
  const coversCommand =
    targets.length === 0 &&
    command &&
    ((await canaryTree.add(await locator.placesInOutput(command.tree, command.run.output))) ||
      (await canaryTree.addExpectedOutput(command.run.output, corroborated)));
  if (only.length === 0 && !coversCommand)
    return [note('Whether the test can still fail was not tried, because no expected value was found to make wrong.')];

  const timeoutMs = after.durationMs * 3 + GRACE_MS;
  const fresh = mayBeStale(trial);
  const run = await executor.check({
    phase: 'wrong expectation',
    side: 'patched',
    tree: await canaryTree.tree(),
    only,
    timeoutMs,
    fresh,
  });
  const state = statesIn(run);
  const survivors = only.filter((test) => state(test) === 'passed');
  if (survivors.length === 0 && !(coversCommand && passed(run))) {
    return failedToBuild(run)
      ? [note('Whether the test can still fail is not known, because it did not build with a wrong expected value.')]
      : [];
  }
  const text =
    `${survivors.length > 0 ? namesOf(survivors) : 'The check'} passed even with a wrong expected value, and so ${corroborated ? 'can no longer' : 'may be unable to'} fail. ` +
    'Look for an early exit, a masked status, a replaced assertion or a comparison that is always true.';
  return [corroborated ? refuse(text) : review(text)];
}
