import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { openDriver } from '../cli/settings/sandbox.ts';
import { removeTree } from '../sandbox/bubblewrap/folder-layers.ts';
import { DEFAULT_CONFIG } from '../src/domain/config.ts';
import { fetchRefs } from '../worker/code/git/fetch.ts';
import { openRepository } from '../worker/code/git/open.ts';
import { prepareEnvironment } from '../worker/replay/environment/prepare.ts';
import type { Workspace } from '../worker/replay/environment/workspace.ts';
import { median, timeMs } from './timing.ts';

export interface CheckpointRatios {
  unchanged: number;
  edited: number;
}

const FILES = 10_000;
const ROUNDS = 21;

function makeProject(folder: string): void {
  for (let index = 0; index < FILES; index++) {
    mkdirSync(path.join(folder, `part-${index % 500}`), { recursive: true });
    writeFileSync(path.join(folder, `part-${index % 500}/${index}.txt`), `line ${index}\n`.repeat(50));
  }
  const identity = ['-c', 'user.name=Example', '-c', 'user.email=dev@example.com', '-c', 'gc.auto=0'];
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'Start'],
  ])
    execFileSync('git', [...identity, ...args], { cwd: folder });
}

/** The three are measured in turn, so that other load on the machine falls on each alike. */
async function measure(workspace: Workspace): Promise<CheckpointRatios> {
  const { sandbox } = workspace;
  const times = { status: [] as number[], unchanged: [] as number[], edited: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    await sandbox.writeFile('part-1/1.txt', `edit ${round}\n`);
    times.edited.push(await timeMs(() => workspace.snapshot()));
    times.unchanged.push(await timeMs(() => workspace.snapshot()));
    times.status.push(await timeMs(() => sandbox.run({ argv: ['git', 'status', '--short'], timeoutMs: 60_000 })));
  }
  const status = median(times.status);
  return { unchanged: median(times.unchanged) / status, edited: median(times.edited) / status };
}

/** What a checkpoint costs against `git status`, on a repository of 10,000 files. */
export async function benchCheckpoint(): Promise<CheckpointRatios> {
  const root = mkdtempSync(path.join(tmpdir(), 'agent-fix-bench-'));
  try {
    makeProject(path.join(root, 'project'));
    const repository = await openRepository(path.join(root, 'repository.git'));
    const [commit = ''] = await fetchRefs(repository, { url: path.join(root, 'project'), refs: ['HEAD'] });
    const environment = await prepareEnvironment({
      driver: await openDriver({ ...process.env, AGENT_FIX_DATA_DIR: root }),
      repository,
      task: {
        repository: 'bench',
        commit,
        trusted: true,
        requested: true,
        check: { kind: 'command', command: 'true' },
      },
      config: DEFAULT_CONFIG,
    });
    // Git rereads files that are as new as its index, which would slow both sides.
    await setTimeout(1100);
    const workspace = await environment.open();
    return await measure(workspace).finally(() => workspace.close());
  } finally {
    await removeTree(root);
  }
}
