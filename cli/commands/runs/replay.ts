import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import path from 'node:path';
import type { Command } from 'commander';
import { tightenLimits } from '../../../src/domain/config.ts';
import { importBundle, readBundle } from '../../../src/runs/bundles/import.ts';
import { createFolderStore } from '../../../src/runs/folder-store.ts';
import type { RunStore } from '../../../src/runs/run-store.ts';
import { firstDivergence } from '../../../worker/agent/diagnosis/compare.ts';
import { recordedModel } from '../../../worker/agent/models/recorded.ts';
import { runLocally } from '../../local-run.ts';
import { finish, type OutputOptions } from '../../output.ts';
import { openServices } from '../../services.ts';
import { dataFolder } from '../../settings/read.ts';
import { openRunStore } from '../../settings/store.ts';
import { describeDivergence } from './compare.ts';
import { findRun, reopenTask } from './find.ts';

interface ReplayOptions extends OutputOptions {
  repo?: string;
}

/** Writes to `scratch` and also reads `stored`, so that a replay finds the run it continues and leaves none behind. */
function layered(scratch: RunStore, stored: RunStore): RunStore {
  return {
    ...scratch,
    read: async (runId) => (await scratch.read(runId)) ?? stored.read(runId),
    readBlob: async (runId, name) => (await scratch.readBlob(runId, name)) ?? stored.readBlob(runId, name),
  };
}

async function replay(source: string, scratch: RunStore, options: ReplayOptions): Promise<void> {
  const stored = openRunStore();
  const bundle = existsSync(source) || /\.t(ar\.)?gz$/.test(source) ? await readBundle(source) : null;
  if (bundle) await importBundle(scratch, bundle);
  const { runId, events, started } = await (bundle ? findRun(scratch, bundle.runId) : findRun(stored, source));
  const local = await reopenTask(started, options.repo);
  const model = recordedModel(events);
  const services = await openServices(model && { main: model, research: model });
  const limits = tightenLimits(local.limits, started.limits ?? {});
  const result = await runLocally({ ...local, limits }, { ...services, store: layered(scratch, stored) });
  const divergence = firstDivergence(events, (await scratch.read(result.runId)) ?? []);
  finish(options, {
    json: {
      runId,
      diverged: divergence !== null,
      divergence,
      outcome: result.outcome,
      verdict: result.verdict,
      patch: result.patch,
    },
    text: divergence
      ? `The replay diverged:\n${describeDivergence(divergence, ['recorded', 'replayed'])}`
      : 'The replay matches the recording.',
    ok: divergence === null,
  });
}

export function defineReplay(runs: Command): void {
  runs
    .command('replay <id-or-bundle>')
    .description("make a run's recorded decisions again, with no model, and say where the results differ")
    .option('--repo <dir>', "a clone that has the run's commit")
    .option('--json', 'print one JSON document')
    .action(async (source: string, options: ReplayOptions) => {
      await mkdir(dataFolder(), { recursive: true });
      const folder = await mkdtemp(path.join(dataFolder(), 'replay-'));
      await replay(source, createFolderStore(folder), options).finally(() =>
        rm(folder, { recursive: true, force: true }),
      );
    });
}
