import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { messageOf, UsageError } from '../../../src/domain/errors.ts';
import { exportBundle } from '../../../src/runs/bundles/export.ts';
import { importBundle, readBundle } from '../../../src/runs/bundles/import.ts';
import { detect } from '../../../worker/agent/diagnosis/detect.ts';
import { finish, type OutputOptions } from '../../output.ts';
import { openRunStore } from '../../settings/store.ts';
import { findTrace } from './find.ts';

export function defineBundleCommands(runs: Command): void {
  runs
    .command('export <id>')
    .description('write a run and its reruns as a bundle, with tokens, keys and e-mail addresses masked')
    .requiredOption('--out <file>', 'the .tar.gz file to write')
    .option('--json', 'print one JSON document')
    .action(async (name: string, options: OutputOptions & { out: string }) => {
      const store = openRunStore();
      const { runId, events } = await findTrace(store, name);
      const { bytes, patchApplies } = await exportBundle(store, runId, events, detect(events));
      await writeFile(options.out, bytes).catch((error: unknown) => {
        throw new UsageError(
          `The bundle was not written: ${messageOf(error)}`,
          'Give --out a file in a folder that you can write.',
        );
      });
      finish(options, {
        json: { runId, file: options.out, patchApplies },
        text: `Wrote ${options.out}. It quotes the repository's code.${patchApplies ? '' : ' Its patch cannot be applied, as parts of it were masked.'}`,
        ok: true,
      });
    });

  runs
    .command('import <file>')
    .description("add a bundle's runs to this machine's")
    .option('--json', 'print one JSON document')
    .action(async (file: string, options: OutputOptions) => {
      const bundle = await readBundle(file);
      await importBundle(openRunStore(), bundle);
      const json = { runId: bundle.runId, runs: bundle.runs.map((run) => run.runId) };
      finish(options, { json, text: `Imported run ${bundle.runId}.`, ok: true });
    });
}
