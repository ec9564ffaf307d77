import { parsePatch, structuredPatch } from 'diff';
import { defuse } from '../../../src/domain/markdown.ts';
import { holdsSecret } from '../../../src/domain/scrub.ts';
import type { Suggestion } from '../../../src/github/reviews.ts';
import type { Repository } from '../../code/git/repository.ts';

const MOST_SUGGESTIONS = 20;

/** GitHub rewrites line endings, and our masking rewrites what looks like a secret, so neither would give the proven file. */
function survives({ lines }: Suggestion): boolean {
  const text = lines.join('\n');
  return defuse(text) === text && !holdsSecret(text) && !(lines.length === 1 && text === '');
}

function editsBetween(path: string, before: string, after: string): Suggestion[] {
  const old = before.split('\n');
  return structuredPatch(path, path, before, after, '', '', { context: 0 }).hunks.map(
    ({ oldStart, oldLines, lines }) => {
      const added = lines.flatMap((line) => (line.startsWith('+') ? [line.slice(1)] : []));
      if (oldLines > 0) return { path, first: oldStart, last: oldStart + oldLines - 1, lines: added };
      // A suggestion must replace something, so an insertion takes the line before it along, or at the top the line after.
      const anchor = Math.max(oldStart - 1, 1);
      const kept = old[anchor - 1] ?? '';
      return { path, first: anchor, last: anchor, lines: oldStart > 1 ? [kept, ...added] : [...added, kept] };
    },
  );
}

/**
 * The change from `head` to `tree` as review suggestions, or null unless all of it fits: a part of a fix is not what
 * was proven. A suggestion can only replace lines that the pull request's diff, from `forkPoint`, shows.
 */
export async function suggestionsFor(
  repository: Repository,
  forkPoint: string,
  head: string,
  tree: string,
): Promise<Suggestion[] | null> {
  const suggestions: Suggestion[] = [];
  if (String(await repository.git(['diff', '--summary', head, tree])) !== '') return null;
  for (const { path } of await repository.changes(head, tree)) {
    const [before, after] = [
      (await repository.readFile(head, path)) ?? '',
      (await repository.readFile(tree, path)) ?? '',
    ];
    if ([before, after].some((text) => !text.endsWith('\n') || /[\r\0\ufffd]/.test(text))) return null;
    const [shown] = parsePatch(
      String(await repository.git(['diff', '-U3', forkPoint, head, '--', `:(literal)${path}`])),
    );
    const isShown = ({ first, last }: Suggestion): boolean =>
      shown?.hunks.some(({ newStart, newLines }) => first >= newStart && last < newStart + newLines) ?? false;
    const edits = editsBetween(path, before, after);
    const apart = edits.every(({ first }, index) => first > (edits[index - 1]?.last ?? 0));
    if (!apart || !edits.every((edit) => isShown(edit) && survives(edit))) return null;
    suggestions.push(...edits);
  }
  return suggestions.length > 0 && suggestions.length <= MOST_SUGGESTIONS ? suggestions : null;
}
