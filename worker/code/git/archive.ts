import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import { isTreePath } from './paths.ts';
import type { Git } from './repository.ts';
import { listTree, missingObjects, parseBlobs, SUBMODULE_MODE } from './trees.ts';

const LINK_MODE = '120000';

/** A commit's files as a tar archive. Unlike `git archive`, it does without those that a partial copy lacks. */
export async function archiveOf(repository: Git, commit: string): Promise<Buffer> {
  const missing = new Set(await missingObjects(repository, [`${commit}^{tree}`]));
  const entries = (await listTree(repository, commit)).filter(
    ({ mode, id, path }) => mode !== SUBMODULE_MODE && !missing.has(id) && isTreePath(path),
  );
  const blobs = parseBlobs(
    await repository.git(['cat-file', '--batch'], { stdin: entries.map(({ id }) => `${id}\n`).join('') }),
  );
  const archive = pack();
  for (const { mode, id, path: name } of entries) {
    const content = blobs.get(id) ?? Buffer.alloc(0);
    if (mode === LINK_MODE) archive.entry({ name, type: 'symlink', linkname: content.toString() });
    else archive.entry({ name, mode: mode === '100755' ? 0o755 : 0o644 }, content);
  }
  archive.finalize();
  return buffer(archive);
}
