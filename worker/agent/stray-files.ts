import path from 'node:path/posix';
import type { FileChange, Repository } from '../code/git/repository.ts';
import { isCode, roleOf } from '../languages/file-roles.ts';

const SCRATCH_NAME =
  /^(test_?)?(scratch|repro|reproduce|reproduction|debug|tmp|temp|try|notes?|out|output)([\W_\d]|$)/i;
const SCRATCH_EXTENSION = /\.(log|tmp|bak|orig|rej)$/i;

function looksLikeScratch(file: string, baseFiles: readonly string[]): boolean {
  if (SCRATCH_EXTENSION.test(file)) return true;
  const role = roleOf(file);
  if (file.includes('/')) return role === 'source' && SCRATCH_NAME.test(path.basename(file));
  const hasPeer = baseFiles.some(
    (other) => !other.includes('/') && path.extname(other) === path.extname(file) && roleOf(other) === role,
  );
  const isFirstTest = role === 'test' && !baseFiles.some((other) => roleOf(other) === 'test');
  return SCRATCH_NAME.test(file) || (isCode(file) && ['source', 'test'].includes(role) && !hasPeer && !isFirstTest);
}

async function isNamedIn(repository: Repository, tree: string, file: string, others: FileChange[]): Promise<boolean> {
  const stem = path.parse(file).name.replace(/[^\w-]/g, '.');
  const reference = new RegExp(`(import|require|include|from|mod|use)\\b.*\\b${stem}\\b|\\b${stem}\\.\\w+['"]`);
  const texts = await Promise.all(others.map((other) => repository.readFile(tree, other.path)));
  return texts.some((text) => text !== null && reference.test(text));
}

/** New files that may be scratch work. This only chooses which to ask their author about: it drops none. */
export async function strayFiles(repository: Repository, commit: string, tree: string): Promise<string[]> {
  const changes = await repository.changes(commit, tree);
  const added = changes.filter((change) => change.status === 'added');
  if (added.length === 0) return [];
  const baseFiles = await repository.listFiles(commit);
  const suspects = added.filter((change) => looksLikeScratch(change.path, baseFiles));
  const others = changes.filter((change) => !suspects.includes(change));
  const used = await Promise.all(suspects.map((suspect) => isNamedIn(repository, tree, suspect.path, others)));
  return suspects.filter((_suspect, index) => !used[index]).map((suspect) => suspect.path);
}
