import type { Command } from 'commander';
import { oneLine } from '../../../src/domain/text.ts';
import { incidentsIn, matchesWords } from '../../../src/runs/incident.ts';
import { finish, type OutputOptions } from '../../output.ts';
import { openRunStore } from '../../settings/store.ts';

async function list(words: readonly string[], options: OutputOptions): Promise<void> {
  const runs = [];
  for await (const incident of incidentsIn(openRunStore())) {
    if (!matchesWords(incident, words)) continue;
    const { runId, time, task, result, problem } = incident;
    const { outcome = null, verdict = null, usage = null, title = oneLine(problem, 72) } = result ?? {};
    runs.push({ runId, time, repository: task.repository, outcome, verdict, title, usage });
  }
  const lines = runs.map(({ runId, repository, outcome, verdict, title }) => {
    const state = outcome === 'fixed' ? verdict : (outcome ?? 'unfinished');
    return `${runId}  ${String(state).padEnd(14)}  ${repository}  ${title}`;
  });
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
