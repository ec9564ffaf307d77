import picomatch from 'picomatch';
import { listSome, plural } from '../../../src/domain/text.ts';
import type { FileChange } from '../../code/git/repository.ts';
import { isLockfile } from '../../languages/file-roles.ts';
import { type Remark, refuse } from '../remarks.ts';

const ALWAYS_PROTECTED = ['.github/workflows', '.github/agent-fix.y*ml'];

export interface Policy {
  /** Globs. One that names a folder protects all that is in it. */
  protectedPaths: readonly string[];
  patchLines: number;
}

export function checkPolicy(changes: readonly FileChange[], { protectedPaths, patchLines }: Policy): Remark[] {
  if (changes.length === 0) return [refuse('The patch changes nothing.')];
  const globs = [...ALWAYS_PROTECTED, ...protectedPaths].map((glob) => glob.replace(/^\.?\/|\/$/g, '')).filter(Boolean);
  const isProtected = picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true, nonegate: true },
  );
  const touched = new Set(
    changes.flatMap(({ path, oldPath = path }) => [oldPath, path]).filter((path) => isProtected(path)),
  );
  const size = changes
    .filter((change) => !isLockfile(change.path))
    .reduce((sum, change) => sum + change.addedLines + change.removedLines, 0);

  const remarks: Remark[] = [];
  if (touched.size > 0) {
    remarks.push(
      refuse(
        `The patch touches a protected path: ${listSome([...touched])}. Leave that change to a maintainer.`,
        'breaks a rule',
      ),
    );
  }
  if (size > patchLines) {
    remarks.push(
      refuse(
        `The patch changes ${plural(size, 'line')}, and the limit is ${patchLines}. Make it smaller, or raise limits.patchLines.`,
        'breaks a rule',
      ),
    );
  }
  return remarks;
}
