import type { Command } from 'commander';
import { oneLine } from '../../../src/domain/text.ts';
import { incidentOf, matchesWords } from '../../../src/runs/incident.ts';
import { summaryOf, unreadableSummary } from '../../../src/runs/summary.ts';
import { nullIfDamaged } from '../../../src/runs/trace-format.ts';
import { finish, type OutputOptions } from '../../output.ts';
import { openRunStore } from '../../settings/store.ts';

async function list(words: readonly string[], options: OutputOptions): Promise<void> {
  const store = openRunStore();
  const runs = [];
  for (const runId of await store.list()) {
    const events = await store.read(runId).catch(nullIfDamaged);
    const { time, repository, title, state, reason } = events ? summaryOf(runId, events) : unreadableSummary(runId);
    const incident = events && incidentOf(runId, events);
    if (!matchesWords(incident, [repository, title, state, reason], words)) continue;
    const { outcome = null, verdict = null, usage = null } = incident?.result ?? {};
    runs.push({ runId, time, repository, state, outcome, verdict, title, usage });
  }
  const lines = runs.map(
    ({ runId, repository, state, title }) => `${runId}  ${state.padEnd(14)}  ${repository}  ${oneLine(title, 72)}`,
  );
  finish(options, { json: { runs }, text: lines.join('\n') || 'No runs.', ok: words.length === 0 || runs.length > 0 });
}

export function defineListCommands(runs: Command): void {
  runs
    .command('list')
    .description('list the runs, newest first')
    .option('--json', 'print one JSON document')
    .action((options: OutputOptions) => list([], options));
  runs
    .command('search <words...>')
    .description('list the runs whose problem, cause or diagnosis holds all of these words')
    .option('--json', 'print one JSON document')
    .action(list);
}
