import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { verdictSchema } from '../../src/domain/proof.ts';
import { outcomeSchema } from '../../src/domain/result.ts';
import { addUsage, NO_USAGE, type Usage, usageSchema } from '../../src/domain/usage.ts';

const rowSchema = z.object({
  id: z.string(),
  outcome: outcomeSchema,
  verdict: verdictSchema.nullable(),
  solved: z.boolean(),
  failing: z.array(z.string()),
  patch: z.string(),
  usage: usageSchema,
  seconds: z.number(),
});
export type Row = z.infer<typeof rowSchema>;

export interface Summary extends Usage {
  cases: number;
  solved: number;
  verified: number;
  /** Verified by the proof, yet failing the upstream tests. */
  wronglyVerified: number;
  seconds: number;
}

/** Returns the case's stored result, or else runs it and stores that. */
export async function rowOnce(outFolder: string, id: string, run: () => Promise<Row>): Promise<Row> {
  const file = path.join(outFolder, id, 'result.json');
  if (existsSync(file)) return rowSchema.parse(JSON.parse(await readFile(file, 'utf8')));
  const row = await run();
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(`${file}.new`, JSON.stringify({ version: 1, ...row }, null, 2));
  await rename(`${file}.new`, file);
  return row;
}

export function summarise(rows: readonly Row[]): Summary {
  const verified = rows.filter((row) => row.verdict === 'verified');
  return {
    cases: rows.length,
    solved: rows.filter((row) => row.solved).length,
    verified: verified.length,
    wronglyVerified: verified.filter((row) => !row.solved).length,
    ...rows.reduce((total, row) => addUsage(total, row.usage), NO_USAGE),
    seconds: rows.reduce((total, row) => total + row.seconds, 0),
  };
}

/** SWE-bench's predictions format. */
export function predictions(rows: readonly Row[], model: string): string {
  return rows
    .map(({ id, patch }) => `${JSON.stringify({ instance_id: id, model_name_or_path: model, model_patch: patch })}\n`)
    .join('');
}
