import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { z } from 'zod';

/** Small JSON files that can be made again. One that is damaged, too old or of another release counts as absent. */
export interface Records<Value> {
  read(key: unknown): Promise<Value | null>;
  write(key: unknown, value: Value): Promise<void>;
}

export function openRecords<Value>(folder: string, schema: z.ZodType<Value>, maxAgeMs: number): Records<Value> {
  function fileOf(key: unknown): string {
    return path.join(folder, `${createHash('sha256').update(JSON.stringify(key)).digest('hex').slice(0, 32)}.json`);
  }

  async function isExpired(file: string): Promise<boolean> {
    const stats = await stat(file).catch(() => null);
    return stats !== null && Date.now() - stats.mtimeMs > maxAgeMs;
  }

  return {
    async read(key: unknown): Promise<Value | null> {
      const file = fileOf(key);
      if (await isExpired(file)) return null;
      return readFile(file, 'utf8')
        .then((text) => schema.parse(JSON.parse(text)))
        .catch(() => null);
    },

    async write(key: unknown, value: Value): Promise<void> {
      await mkdir(folder, { recursive: true });
      const draft = path.join(folder, randomUUID());
      await writeFile(draft, JSON.stringify(value));
      await rename(draft, fileOf(key));
      for (const name of await readdir(folder)) {
        if (await isExpired(path.join(folder, name))) await rm(path.join(folder, name), { force: true });
      }
    },
  };
}
