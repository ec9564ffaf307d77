import type { Case } from '../../../src/queue/cases.ts';
import { type Merge, mergeCommits } from '../../code/git/merge.ts';
import { isAncestor } from '../../replay/environment/store.ts';
import type { Clone } from '../clone.ts';

/** How our pull request stands to its target branch, and what merging the two would give. */
export interface Standing extends Merge {
  /** `rewritten` follows a forced push to the target. `absorbed` means that the target has the change already. */
  kind: 'current' | 'behind' | 'conflicting' | 'rewritten' | 'absorbed';
}

export async function standingOf(clone: Clone, known: Case | null, tip: string, base: string): Promise<Standing> {
  const { repository } = clone;
  const basedOn = known?.published?.basedOn;
  const rewritten =
    basedOn !== undefined &&
    (await isAncestor(repository, basedOn, tip)) &&
    !(await isAncestor(repository, basedOn, base));
  if (!rewritten && (await isAncestor(repository, base, tip))) {
    return { kind: 'current', tree: await clone.read('rev-parse', `${tip}^{tree}`), conflicts: [] };
  }
  const merge = await mergeCommits(repository, tip, base, rewritten ? (known?.provenOn ?? basedOn) : undefined);
  const clean = merge.conflicts.length === 0;
  if (clean && merge.tree === (await clone.read('rev-parse', `${base}^{tree}`))) return { kind: 'absorbed', ...merge };
  if (rewritten) return { kind: 'rewritten', ...merge };
  return { kind: clean ? 'behind' : 'conflicting', ...merge };
}

/** A pull request that is merely behind can be merged as it is, and is left alone. */
export function needsUpdate({ kind }: Standing): boolean {
  return kind === 'conflicting' || kind === 'rewritten';
}
