import { isUtf8 } from 'node:buffer';
import { writeFile } from 'node:fs/promises';
import type { FileChange, Git } from './repository.ts';
import { withScratchFile } from './scratch-file.ts';

const STATUSES: Readonly<Record<string, FileChange['status']>> = { A: 'added', D: 'deleted', R: 'renamed' };

function sectionsOf(diff: Buffer): Buffer[] {
  const sections = diff.toString('latin1').split(/(?<=\n)(?=diff --git )/);
  return sections.map((section) => Buffer.from(section, 'latin1'));
}

function diffAsBinary(repository: Git, args: readonly string[]): Promise<Buffer> {
  return withScratchFile(async (attributes) => {
    await writeFile(attributes, '* -diff\n');
    return repository.git(['-c', `core.attributesFile=${attributes}`, ...args]);
  });
}

/** A file whose changed lines are not UTF-8 gets a binary patch, which survives being held in a string. */
export async function diffTrees(repository: Git, from: string, to: string): Promise<string> {
  const args = ['diff-tree', '-p', '--binary', '-M', '--end-of-options', from, to];
  const diff = await repository.git(args, { decidedBy: [from, to] });
  if (isUtf8(diff)) return diff.toString();
  const binary = sectionsOf(await diffAsBinary(repository, args));
  return sectionsOf(diff)
    .map((section, index) => (isUtf8(section) ? section : binary[index]))
    .join('');
}

export async function listChanges(repository: Git, from: string, to: string): Promise<FileChange[]> {
  const args = ['diff-tree', '-r', '-z', '-M', '--raw', '--numstat', '--end-of-options', from, to];
  const output = await repository.git(args, { decidedBy: [from, to] });
  const fields = output.toString().split('\0');
  let position = 0;
  const next = (): string => fields[position++] ?? '';
  const files: Omit<FileChange, 'addedLines' | 'removedLines'>[] = [];
  while (fields[position]?.startsWith(':')) {
    const [, mode = '', , , letter = ''] = next().split(' ');
    const status = STATUSES[letter.charAt(0)] ?? 'modified';
    files.push({ ...(status === 'renamed' && { oldPath: next() }), path: next(), status, mode });
  }
  return files.map((file) => {
    const [added, removed] = next().split('\t');
    if (file.status === 'renamed') position += 2;
    return { ...file, addedLines: Number(added) || 0, removedLines: Number(removed) || 0 };
  });
}
