import type { Repository } from '../../code/git/repository.ts';
import { type Edit, productEdits, splitInlineTests } from './edits.ts';
import { withBaseSettings } from './manifests.ts';

/** A patch, applied. */
export interface Patch {
  repository: Repository;
  base: string;
  tree: string;
  edits: readonly Edit[];
}

/** `into` with these files as they are in `from`, byte for byte and with their modes. */
async function takeFiles(repository: Repository, into: string, from: string, edits: readonly Edit[]): Promise<string> {
  const paths = [...new Set(edits.flatMap((edit) => [edit.oldPath, edit.path]))].map((path) => `:(literal)${path}`);
  const diff =
    paths.length === 0 ? '' : await repository.git(['diff-tree', '-p', '--binary', into, from, '--', ...paths]);
  const result = await repository.applyPatch(into, diff);
  if ('error' in result) throw new Error(`Could not combine two trees of the proof: ${result.error}`);
  return result.tree;
}

/** The code of one version of a source file with the inline tests of another. */
function graft(path: string, codeFrom: string | null, testsFrom: string | null): string | null {
  const { code } = splitInlineTests(path, codeFrom);
  return code === null ? null : `${code.trimEnd()}\n\n${splitInlineTests(path, testsFrom).tests}\n`;
}

/** The patched source under the base's version of `restored`, which are edits to tests and settings. */
export async function withBaseChecks(
  { repository, base, tree, edits }: Patch,
  restored: readonly Edit[],
): Promise<string> {
  const chosen = edits.filter((edit) => restored.some(({ path }) => path === edit.path));
  const mixed: Record<string, string | null> = {};
  for (const { path, role, before, after } of chosen) {
    if (role === 'source') mixed[path] = graft(path, after, before);
    if (role === 'manifest') mixed[path] = withBaseSettings(path, before ?? '', after ?? '');
  }
  const whole = chosen.filter((edit) => !Object.hasOwn(mixed, edit.path));
  return repository.withFiles(await takeFiles(repository, tree, base, whole), mixed);
}

/** The base's source under the patch's tests, with the build files and fixtures that those tests may need. */
export async function withPatchedTests(
  { repository, base, tree, edits }: Patch,
  tests: readonly Edit[],
): Promise<string> {
  const support = edits.filter((edit) => edit.role === 'build' || edit.role === 'runner');
  const buildChanged = support.some((edit) => edit.role === 'build');
  const listed = edits.filter((edit) => buildChanged && edit.role === 'source' && edit.before === null);
  const chosen = edits.filter((edit) => tests.some(({ path }) => path === edit.path));
  const inline = chosen.filter((edit) => edit.role === 'source' && edit.before !== null);
  const whole = [...chosen.filter((edit) => edit.role === 'test'), ...support, ...listed];
  return repository.withFiles(
    await takeFiles(repository, base, tree, whole),
    Object.fromEntries(inline.map(({ oldPath, before, after }) => [oldPath, graft(oldPath, before, after)])),
  );
}

/** The patched tree with the product's code as the base has it. */
export function withBaseSource({ repository, base, tree, edits }: Patch): Promise<string> {
  return takeFiles(repository, tree, base, productEdits(edits));
}
