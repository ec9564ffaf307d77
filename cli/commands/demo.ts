import type { Command } from 'commander';
import { plural } from '../../src/domain/text.ts';
import type { ScenarioResult } from '../demo/play-scenario.ts';
import { type DemoOptions, runDemo } from '../demo/run-demo.ts';
import { finish } from '../output.ts';

function nameOf({ scenario, pull }: ScenarioResult): string {
  return `${scenario.repository.state.fullName}${pull ? `#${pull.number}` : ''}`;
}

/** Leaves out what GitHub would hide or fold away. */
function forTerminal(body: string): string {
  return body.replace(/^<!--.*-->\n?|^<details>[\s\S]*?^<\/details>\n*/gm, '').trim();
}

/** Each pull request once, as it stands at the end. */
function pullRequestTexts(results: ScenarioResult[]): string[] {
  const latest = new Map(results.flatMap((played) => (played.pull ? [[nameOf(played), played.pull] as const] : [])));
  return [...latest].map(
    ([name, { title, base, body }]) =>
      `${'─'.repeat(80)}\nPull request ${name} into ${base.ref}: ${title}\n\n${forTerminal(body)}`,
  );
}

function summaryLine(played: ScenarioResult): string {
  const { scenario, result, pull, verified } = played;
  if (!result) return `${scenario.name.padEnd(17)} no run finished`;
  const state = verified ? 'verified' : `NOT VERIFIED (${result.outcome}, verdict ${result.verdict ?? 'none'})`;
  const what = pull ? `${nameOf(played)} ${result.title}` : `no pull request: ${result.summary}`;
  return `${scenario.name.padEnd(17)} ${state}  ${what} (${plural(result.usage.modelCalls, 'model call')})`;
}

async function demo(options: DemoOptions): Promise<void> {
  const results = await runDemo(options);
  const kept =
    options.out === undefined
      ? 'Add --out DIR to keep the pull requests and the run pages.'
      : `The pull requests and the run pages are in ${options.out}.`;
  const text = ['', ...pullRequestTexts(results), '─'.repeat(80), results.map(summaryLine).join('\n'), kept].join(
    '\n\n',
  );
  finish({}, { json: null, text, ok: results.every(({ verified }) => verified) });
}

export function define(command: Command): void {
  command
    .option('--out <dir>', "keep each pull request's body and each run's page in this folder")
    .option('--scripted', 'replay the script even if a model is configured')
    .action(demo);
}
