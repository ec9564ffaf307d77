import type { Command } from 'commander';
import type { Triage } from '../../src/domain/triage.ts';
import { triageLog } from '../../worker/replay/log/triage.ts';
import { triageFile } from '../log-file.ts';
import { finish, type OutputOptions } from '../output.ts';

const MOST_LISTED = 20;

function section(title: string, items: string[]): string {
  if (items.length === 0) return '';
  const more = items.length > MOST_LISTED ? [`and ${items.length - MOST_LISTED} more`] : [];
  return [`${title}:`, ...items.slice(0, MOST_LISTED), ...more].join('\n  ');
}

function describe({ kind, reason, failedCommand, failingTests, locations, excerpt }: Triage): string {
  const places = locations.map(({ path, line }) => `${path}:${line}`);
  return [
    `Kind: ${kind}\n${reason}`,
    section('Failed command', failedCommand?.split('\n') ?? []),
    section('Failing tests', failingTests),
    section('Locations', places),
    excerpt && `Excerpt:\n${excerpt}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function define(command: Command): void {
  command
    .argument('<log>', 'a log file, or - for standard input')
    .option('--json', 'print the result as JSON')
    .action(async (log: string, options: OutputOptions) => {
      const triage = await (log === '-' ? triageLog(process.stdin) : triageFile(log));
      finish(options, { json: triage, text: describe(triage), ok: triage.kind !== 'unknown' });
    });
}
