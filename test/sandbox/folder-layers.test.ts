import { readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { FolderLayers } from '../../sandbox/bubblewrap/folder-layers.ts';
import { temporaryFolder, writeFiles } from '../support/folders.ts';

test('a slab is measured once, and its size goes with it', async () => {
  const root = temporaryFolder();
  const layers = new FolderLayers(root, 'system');
  writeFiles(layers.sandboxFolder('one'), { 'upper/file': 'x'.repeat(100_000) });
  await layers.save('saved', 'one', path.join(layers.sandboxFolder('one'), 'upper'), []);
  rmSync(layers.sandboxFolder('one'), { recursive: true });
  const pruneTo = (maxBytes) => layers.prune({ maxBytes, maxAgeMs: Infinity });

  await pruneTo(200_000);
  writeFiles(layers.slabFolder('one'), { unseen: 'x'.repeat(200_000) });
  await pruneTo(200_000);
  expect(await layers.has('saved')).toBe(true);

  await pruneTo(50_000);
  expect([await layers.list(), readdirSync(path.join(root, 'sizes'))]).toEqual([[], []]);
});
