import type { Message } from '../../../src/domain/message.ts';
import { clip } from '../../../src/domain/text.ts';
import type { Repository } from '../../code/git/repository.ts';
import { isLockfile, roleOf } from '../../languages/file-roles.ts';
import { changedLines } from '../../proof/patch/edits.ts';
import { renderPrompt } from '../prompts/render.ts';
import type { Placement } from './placement.ts';

export interface Briefing {
  repository: Repository;
  base: string;
  tree: string;
  problem: string;
  changed: readonly string[];
  placement: Placement;
  /** A second file of tests, for when the first does not show how to reach the changed code. */
  otherSample?: string;
}

/** In characters. */
const BUDGET = { problem: 6000, patch: 10_000, source: 6000, sample: 1600, replacedSample: 4000, otherSample: 800 };
const MOST_SOURCE_FILES = 4;
const CONTEXT_LINES = 25;

function tagged(path: string, text: string): string {
  return `<file path="${path}">\n${text.trimEnd()}\n</file>`;
}

/** A short file whole, and of a long one the surroundings of each change. */
function excerpt(before: string | null, after: string, limit: number): string {
  if (after.length <= limit) return after;
  const { added, removed } = changedLines({ before, after });
  const changed = (added.length > 0 ? added : removed).map(({ number }) => number);
  const isNear = (index: number): boolean => changed.some((number) => Math.abs(number - index) <= CONTEXT_LINES);
  const lines = after.split('\n').flatMap((line, index) => {
    if (isNear(index)) return [line];
    return isNear(index + 1) ? ['…'] : [];
  });
  return clip(lines.join('\n'), limit);
}

/** The challenger sees the problem and the code, and nothing of how the patch's author reasoned. */
export async function brief({
  repository,
  base,
  tree,
  problem,
  changed,
  placement,
  otherSample,
}: Briefing): Promise<Message[]> {
  const paths = changed.filter((path) => roleOf(path) === 'source' && !isLockfile(path)).slice(0, MOST_SOURCE_FILES);
  const source: string[] = [];
  for (const path of paths) {
    const after = await repository.readFile(tree, path);
    if (after !== null)
      source.push(tagged(path, excerpt(await repository.readFile(base, path), after, BUDGET.source / paths.length)));
  }
  const sample = async (path: string, limit: number): Promise<string> =>
    tagged(path, clip((await repository.readFile(tree, path)) ?? '', limit));
  const samples = [
    await sample(placement.sample, placement.mode === 'replacing' ? BUDGET.replacedSample : BUDGET.sample),
    ...(otherSample ? [await sample(otherSample, BUDGET.otherSample)] : []),
  ];
  const request = renderPrompt('challenge', {
    problem: clip(problem, BUDGET.problem),
    patch: clip(await repository.diff(base, tree), BUDGET.patch),
    source: source.join('\n\n'),
    samples: samples.join('\n\n'),
    path: placement.path,
    sample: placement.sample,
    standalone: placement.mode === 'standalone',
    replacing: placement.mode === 'replacing',
    silent: placement.expectedOutput !== undefined,
    appended: placement.mode === 'appended',
  });
  return [
    { role: 'system', text: renderPrompt('challenge-system') },
    { role: 'user', text: request },
  ];
}
