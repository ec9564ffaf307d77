import { posix } from 'node:path';
import type { Message } from '../../../src/domain/message.ts';
import { clip } from '../../../src/domain/text.ts';
import { roleOf } from '../../languages/file-roles.ts';
import { languageOf } from '../../languages/sources.ts';
import type { Mutant } from '../../proof/experiments/mutants.ts';
import type { Edit } from '../../proof/patch/edits.ts';
import type { Patch } from '../../proof/patch/trees.ts';
import { renderPrompt } from '../prompts/render.ts';
import { excerptOf } from './excerpt.ts';
import { OBSERVATIONS_FILE } from './observations.ts';
import type { Placement } from './placement.ts';

export interface Briefing {
  patch: Patch;
  problem: string;
  /** What starts the project's tests. */
  command: string;
  survivors: readonly Mutant[];
  placement: Placement;
  /** A second file of tests, for when the first does not show how to reach the changed code. */
  otherSample?: string;
}

/** In characters. */
const BUDGET = {
  problem: 8400,
  patch: 10_000,
  source: 6000,
  sample: 1600,
  replacedSample: 4000,
  otherSample: 800,
  neighbour: 1500,
};
const MOST_SOURCE_FILES = 4;
const MOST_NEIGHBOURS = 2;

function tagged(path: string, text: string): string {
  return `<file path="${path}">\n${text.trimEnd()}\n</file>`;
}

/** Unchanged files beside the changed ones that these name. The real fault may lie there, behind a patched caller. */
async function neighboursOf({ repository, tree, edits }: Patch, changed: readonly Edit[]): Promise<string[]> {
  const names = (edit: Edit, file: string): boolean =>
    posix.dirname(file) === posix.dirname(edit.path) &&
    (edit.after ?? '').split(/[^\w-]+/).includes(posix.parse(file).name);
  return (await repository.listFiles(tree))
    .filter((file) => changed.some((edit) => names(edit, file)) && !edits.some(({ path }) => path === file))
    .filter((file) => languageOf(file) && roleOf(file) === 'source')
    .slice(0, MOST_NEIGHBOURS);
}

/** The challenger sees the problem and the code, and nothing of how the patch's author reasoned. */
export async function brief({
  patch,
  problem,
  command,
  survivors,
  placement,
  otherSample,
}: Briefing): Promise<Message[]> {
  const { repository, base, tree } = patch;
  const changed = patch.edits
    .filter(({ role, after }) => role === 'source' && after !== null)
    .slice(0, MOST_SOURCE_FILES);
  const source = changed.map((edit) => tagged(edit.path, excerptOf(edit, BUDGET.source / changed.length)));
  for (const path of await neighboursOf(patch, changed)) {
    source.push(tagged(path, clip((await repository.readFile(tree, path)) ?? '', BUDGET.neighbour)));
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
    command: clip(command, 300),
    survivors: survivors
      .map(({ path, line, original, mutated }) => `${path}:${line}\n- ${original}\n+ ${mutated}`)
      .join('\n'),
    observations: OBSERVATIONS_FILE,
    block: languageOf(placement.path)?.proof.testFiles.inlineBlock ?? '',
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
