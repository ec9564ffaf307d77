import { open } from 'node:fs/promises';
import { messageOf, UsageError } from '../src/domain/errors.ts';
import type { Triage } from '../src/domain/triage.ts';
import { refuseIfTooLarge } from '../worker/replay/log/read-lines.ts';
import { triageLog } from '../worker/replay/log/triage.ts';

const REMEDY = "Give the path of one job's log.";

export async function triageFile(path: string): Promise<Triage> {
  const file = await open(path).catch((error: unknown) => {
    throw new UsageError(`Cannot read ${path}: ${messageOf(error)}`, REMEDY);
  });
  try {
    const stats = await file.stat();
    if (stats.isDirectory()) throw new UsageError(`${path} is a folder.`, REMEDY);
    refuseIfTooLarge(stats.size);
    return await triageLog(file.createReadStream({ autoClose: false }));
  } finally {
    await file.close();
  }
}
