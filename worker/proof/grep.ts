import type { Repository } from '../code/git/repository.ts';

/** The files of a tree in which an extended regular expression, or with `-F` a plain text, occurs. */
export async function filesHolding(
  repository: Repository,
  tree: string,
  pattern: string,
  syntax: '-E' | '-F' = '-E',
): Promise<string[]> {
  // git grep fails when it finds nothing.
  const found = await repository.git(['grep', '-lIz', syntax, '-e', pattern, tree]).catch(() => '');
  return String(found)
    .split('\0')
    .filter(Boolean)
    .map((entry) => entry.slice(tree.length + 1));
}
