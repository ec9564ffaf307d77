import { UsageError } from '../../../src/domain/errors.ts';
import type { Repository } from '../../code/git/repository.ts';

export const MAX_FILE_BYTES = 512 * 1024;

/** Reads a settings file undecoded, having checked its size first. Resolves to null when there is no such file. */
export async function readBytes(repository: Repository, commit: string, path: string): Promise<Buffer | null> {
  if (path === '' || /^(\/|:|\.\.(\/|$))/.test(path)) return null;
  const entry = await repository.git(['ls-tree', '-lz', commit, '--', path], { decidedBy: [commit] });
  const [, id, size, name] = /^\d+ blob (\w+) +(\d+)\t([^\0]*)/.exec(entry.toString()) ?? [];
  if (!id || name !== path) return null;
  if (Number(size) > MAX_FILE_BYTES) {
    throw new UsageError(`${path} is too large to read (${Math.ceil(Number(size) / 1024)} KiB).`, 'Shorten it.');
  }
  return repository.git(['cat-file', 'blob', id]);
}
