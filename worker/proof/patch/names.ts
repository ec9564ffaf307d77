import path from 'node:path/posix';
import { codeOf, type Edit, sourceEdits } from './edits.ts';

const MISSING_NAME =
  /([\w$]+)['")]? is not (?:a function|a constructor|defined)|(?:no attribute|cannot import name|No module named|an export named|non-existent (?:own )?(?:property|method)) ['"]?([\w.$]+)|([\w-]+): (?:command )?not found/;
const MISSING_FILE = /No such file|No rule to make|not found|(cannot|can't|could not) (find|open|read)|ENOENT/i;

function holds(text: string | null, name: string): boolean {
  return text?.split(/[^\w$]+/).includes(name) ?? false;
}

/** Whether a failure is for want of a name or a file that the source has only on one side of the patch. */
export function missesWhatIsOnly(side: 'before' | 'after', output: string, edits: readonly Edit[]): boolean {
  const other = side === 'before' ? 'after' : 'before';
  const source = sourceEdits(edits);
  const files = source
    .filter((edit) => edit[side] !== null && (edit[other] === null || edit.path !== edit.oldPath))
    .map((edit) => (side === 'before' ? edit.oldPath : edit.path));
  const lacksFile = (line: string): boolean =>
    MISSING_FILE.test(line) && files.some((file) => line.includes(path.basename(file)));
  if (output.split('\n').some(lacksFile)) return true;

  const name = MISSING_NAME.exec(output)?.slice(1).find(Boolean)?.split('.').at(-1);
  if (name === undefined) return false;
  const isIn = (version: typeof side): boolean => source.some((edit) => holds(codeOf(edit.path, edit[version]), name));
  return files.some((file) => holds(file, name)) || (isIn(side) && !isIn(other));
}
