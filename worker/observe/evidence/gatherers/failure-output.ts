import type { TestResult } from '../../../../src/domain/check-run.ts';
import { listSome } from '../../../../src/domain/text.ts';
import { Timeline } from '../../processes/timeline.ts';
import { commandOf } from '../commands.ts';
import type { Findings, Gatherer, Inquiry } from '../gatherer.ts';
import { placesIn, tidy } from '../reports.ts';
import { stackLeads } from '../snapshots.ts';

const MOST_LINES = 60;

/** pytest reprints each function up to the failing line, which the listings show with line numbers. */
function withoutReprintedSource(message: string): string {
  if (!/^E {3}/m.test(message)) return message;
  return message.replace(/^( {4}.*\n|\n)+(?=>)/gm, '    […]\n').replace(/^(_ )+_? ?\n/gm, '');
}

function folded(text: string): string {
  const lines = text.split('\n');
  if (lines.length <= MOST_LINES) return text;
  const timeline = new Timeline();
  for (const line of lines) timeline.add('', line);
  return timeline.render(MOST_LINES);
}

function describe({ name, message = '' }: TestResult): string {
  return `FAILED ${name}\n${folded(tidy(withoutReprintedSource(message)))}`;
}

async function gather({ run, failures, triage, project, symptom, step, passesAlone }: Inquiry): Promise<Findings> {
  const [first, ...others] = failures;
  const told = first?.message?.trim() && !first.interrupted ? first : undefined;
  const report = told?.message ?? (triage.excerpt || run.output);
  const ending = run.timedOut ? `[killed after ${Math.round(run.durationMs / 1000)} s]` : `[exit ${run.exitCode}]`;
  const unfinished = first?.interrupted ? [`[${first.name} did not finish]`] : [];
  const text = told ? describe(told) : [folded(tidy(report)), ...unfinished, ending].join('\n').trimStart();
  const alone = passesAlone ? '\n[it passes when run without the other tests]' : '';
  const also =
    others.length > 0
      ? `\n[also failed: ${listSome(
          others.map((test) => test.name),
          3,
        )}]`
      : '';

  const named = triage.locations.flatMap(({ path, line }) =>
    project.files.includes(path) ? [{ file: path, line }] : [],
  );
  const places = placesIn(report, project);
  const heading = commandOf(told ? step : { ...step, run: run.command, cwd: '.' });
  return {
    items: [{ heading, text: text + alone + also, limit: symptom === 'build' || run.exitCode === 0 ? 4000 : 1600 }],
    leads: stackLeads(symptom === 'build' || places.length === 0 ? named : places, 'stack'),
  };
}

/** What the failing test or command said. */
export const failureOutput: Gatherer = {
  name: 'failure output',
  symptoms: ['failure', 'timeout', 'hang', 'intermittent', 'build'],
  gather,
};
