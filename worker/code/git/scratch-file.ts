import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** Lends `work` a private path at which there is no file yet, and removes what it put there. */
export async function withScratchFile<Result>(work: (file: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(path.join(tmpdir(), 'agent-fix-git-'));
  try {
    return await work(path.join(folder, 'file'));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
