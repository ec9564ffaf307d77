import { writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { messageOf, UsageError } from '../../../src/domain/errors.ts';
import { lastEvent, type TraceEvent } from '../../../src/domain/events.ts';
import { clip } from '../../../src/domain/text.ts';
import { renderRunPage } from '../../../src/pages/run-page.ts';
import { patchOf, unappliable, wasMasked } from '../../../src/runs/patch.ts';
import { describeEvent } from '../../describe-event.ts';
import { finish, type OutputOptions } from '../../output.ts';
import { openRunStore } from '../../settings/store.ts';
import { findTrace } from './find.ts';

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
      const { runId, events } = await findTrace(store, name);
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
        const patch = await patchOf(store, runId, events);
        process.stdout.write((await wasMasked(store, runId, events, patch)) ? unappliable(patch) : patch);
        return;
      }
      const report = result?.report ?? lastEvent(events, 'run.closed')?.text ?? 'The run has not finished.';
      const text = [...events.flatMap(linesFor), '', report].join('\n');
      finish(options, { json: { runId, events }, text, ok: true });
    });
}
