import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { messageOf, UsageError } from '../../../src/domain/errors.ts';
import { lastEvent, type TraceEvent } from '../../../src/domain/events.ts';
import { clip } from '../../../src/domain/text.ts';
import { renderRunPage } from '../../../src/pages/run-page.ts';
import { describeEvent } from '../../describe-event.ts';
import { finish, type OutputOptions } from '../../output.ts';
import { openRunStore } from '../../settings/store.ts';
import { findRun } from './find.ts';

interface ShowOptions extends OutputOptions {
  patch?: boolean;
  html?: string;
}

function linesFor(event: TraceEvent): string[] {
  const text = event.type === 'tool.returned' ? clip(event.output, 1200).replace(/^/gm, '    ') : describeEvent(event);
  return text?.split('\n').map((line, index) => `${(index === 0 ? event.id : '').padEnd(6)}${line}`) ?? [];
}

export function defineShow(runs: Command): void {
  runs
    .command('show <id>')
    .description("show a run's events")
    .option('--patch', 'print only its patch, proven or not')
    .option('--html <file>', "write the run's page as one HTML file")
    .option('--json', 'print one JSON document')
    .action(async (name: string, options: ShowOptions) => {
      const store = openRunStore();
      const { runId, events } = await findRun(store, name);
      const result = lastEvent(events, 'run.finished')?.result;
      if (options.html !== undefined) {
        await writeFile(options.html, await renderRunPage(store, runId)).catch((error: unknown) => {
          throw new UsageError(
            `The page was not written: ${messageOf(error)}`,
            'Give --html a file in a folder that you can write.',
          );
        });
      }
      if (options.patch && !options.json) {
        const checkpoint = lastEvent(events, 'checkpoint.saved');
        process.stdout.write(result?.patch ?? (checkpoint && (await store.readBlob(runId, checkpoint.patch))) ?? '');
        return;
      }
      const text = [...events.flatMap(linesFor), '', result?.report ?? 'The run has not finished.'].join('\n');
      finish(options, { json: { runId, events }, text, ok: true });
    });
}
