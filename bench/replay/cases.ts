import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { decodeText } from '../../src/domain/encoding.ts';
import { messageOf, UsageError } from '../../src/domain/errors.ts';

const commit = z.string().regex(/^[0-9a-f]{40}$/);

/** One real CI job. A red one passes at `fix_commit` or, where none is given, at the parent. */
const caseSchema = z.object({
  id: z.string().min(1),
  repo: z.string(),
  expect: z.enum(['green', 'red']),
  commit,
  fix_commit: commit.nullish(),
  workflow: z.string(),
  job: z.string(),
  event: z.string().optional(),
  /** The day on which it ran. The default is the commit's. */
  date: z.iso.date().optional(),
});
export type JobCase = z.infer<typeof caseSchema>;

export async function readCases(file: string): Promise<JobCase[]> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new UsageError(`${file} could not be read: ${messageOf(error)}`, 'Give a file with one case a line.');
  });
  return decodeText(bytes)
    .split('\n')
    .flatMap((line, index) => {
      try {
        return line.trim() ? [caseSchema.parse(JSON.parse(line))] : [];
      } catch (error) {
        const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
        throw new UsageError(`${file}:${index + 1} is not a case: ${cause}`, 'docs/environments.md gives the format.');
      }
    });
}
