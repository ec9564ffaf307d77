import path from 'node:path';
import type { FileChange, Repository } from '../code/git/repository.ts';
import { isTestFile } from '../languages/file-roles.ts';

const SCRATCH_NAME =
  /^(test_?)?(scratch|repro|reproduce|reproduction|debug|tmp|temp|try|notes?|out|output)([\W_\d]|$)|\.(log|out|tmp|bak|orig|rej|patch|diff)$/i;

/** Whether a new file sits where the project keeps files like it. */
function belongs(file: string, baseFiles: readonly string[]): boolean {
  const folder = path.posix.dirname(file);
  const extension = path.posix.extname(file);
  if (isTestFile(file)) {
    if (folder !== '.') return !/\.(log|tmp|bak|orig|rej)$/.test(file);
    const tests = baseFiles.filter(isTestFile);
    return tests.length === 0 || tests.some((other) => !other.includes('/'));
  }
  if (SCRATCH_NAME.test(path.posix.basename(file))) return false;
  return folder !== '.' && baseFiles.some((other) => other.startsWith(`${folder}/`) && other.endsWith(extension));
}

async function isNamedIn(repository: Repository, tree: string, file: string, others: FileChange[]): Promise<boolean> {
  const stem = path.posix.parse(file).name.replace(/[^\w-]/g, '.');
  const reference = new RegExp(`(import|require|include|from|mod|use)\\b.*\\b${stem}\\b|\\b${stem}\\.\\w+['"]`);
  const texts = await Promise.all(others.map((other) => repository.readFile(tree, other.path)));
  return texts.some((text) => text !== null && reference.test(text));
}

/** New files that look like the agent's scratch work: out of place, and not used by the rest of the change. */
export async function strayFiles(repository: Repository, commit: string, tree: string): Promise<string[]> {
  const changes = await repository.changes(commit, tree);
  const added = changes.filter((change) => change.status === 'added');
  if (added.length === 0) return [];
  const baseFiles = await repository.listFiles(commit);
  const suspects = added.filter((change) => !belongs(change.path, baseFiles));
  const others = changes.filter((change) => !suspects.includes(change));
  const used = await Promise.all(suspects.map((suspect) => isNamedIn(repository, tree, suspect.path, others)));
  return suspects.filter((_suspect, index) => !used[index]).map((suspect) => suspect.path);
}
