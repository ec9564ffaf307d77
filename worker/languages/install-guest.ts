import { readdir, readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { packageFile } from '../../src/domain/package-file.ts';
import { GUEST_ROOT } from './parts/guest.ts';

const GUEST_FILE = /^[^/]+\/guest\/(?!.*__pycache__).*\.\w+$/;
const UNPACK_TIMEOUT_MS = 60_000;

async function packGuestFiles(): Promise<Buffer> {
  const source = packageFile('worker/languages');
  const archive = pack();
  for (const name of await readdir(source, { recursive: true })) {
    if (GUEST_FILE.test(name)) archive.entry({ name, mode: 0o755 }, await readFile(`${source}/${name}`));
  }
  archive.finalize();
  return buffer(archive);
}

let packed: Promise<Buffer> | undefined;

/** Copies every language's guest files into a sandbox, over whatever earlier commands made of them. */
export async function installGuest(sandbox: Sandbox): Promise<void> {
  packed ??= packGuestFiles();
  const { exitCode, output } = await sandbox.run({
    argv: ['sh', '-c', 'mkdir -p "$0" && exec tar -x --no-same-owner -C "$0"', GUEST_ROOT],
    stdin: await packed,
    cwd: '/',
    timeoutMs: UNPACK_TIMEOUT_MS,
  });
  if (exitCode !== 0) throw new Error(`The sandbox could not take its guest files: ${output}`);
}
