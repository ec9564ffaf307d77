import path from 'node:path';
import { createFolderStore } from '../../src/runs/folder-store.ts';
import type { RunStore } from '../../src/runs/run-store.ts';
import { dataFolder } from './read.ts';

export function openRunStore(env: NodeJS.ProcessEnv = process.env): RunStore {
  return createFolderStore(path.join(dataFolder(env), 'runs'));
}
