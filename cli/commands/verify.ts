import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import { messageOf, UsageError } from '../../src/domain/errors.ts';
import type { Proof, ProofRun } from '../../src/domain/proof.ts';
import { oneLine } from '../../src/domain/text.ts';
import { verifyPatch } from '../../worker/pipeline/verify.ts';
import { addCheckOptions, type CheckOptions, openLocalTask } from '../check-options.ts';
import { finish, type OutputOptions, progress } from '../output.ts';
import { openDriver } from '../settings/sandbox.ts';

interface VerifyOptions extends CheckOptions, OutputOptions {
  patch: string;
}

async function readPatch(file: string): Promise<Buffer> {
  const remedy = 'Give --patch a file that holds the output of git diff, or pipe one to --patch -.';
  if (file !== '-') {
    return readFile(file).catch((error: unknown) => {
      throw new UsageError(`Cannot read the patch ${file}: ${messageOf(error)}`, remedy);
    });
  }
  if (process.stdin.isTTY) throw new UsageError('--patch - reads standard input, which is a terminal.', remedy);
  return buffer(process.stdin);
}

/** One line a run, with equal runs in a row counted. */
function describeRuns(runs: readonly ProofRun[]): string[] {
  const groups: { run: ProofRun; times: number; totalMs: number }[] = [];
  for (const run of runs) {
    const last = groups.at(-1);
    if (last?.run.phase === run.phase && last.run.exitCode === run.exitCode) {
      last.times += 1;
      last.totalMs += run.durationMs;
    } else groups.push({ run, times: 1, totalMs: run.durationMs });
  }
  return groups.map(({ run: { phase, exitCode, counts, command }, times, totalMs }) => {
    const label = times > 1 ? `${phase} × ${times}` : phase;
    const tally = counts ? `${counts.passed} passed, ${counts.failed} failed` : 'no report';
    const seconds = `${(totalMs / 1000).toFixed(1)} s`;
    return `${label.padEnd(24)} exit ${String(exitCode).padEnd(3)} ${tally.padEnd(22)} ${seconds.padStart(8)}  ${oneLine(command, 60)}`;
  });
}

function describe({ verdict, reasons, baseCommit, tree, runs, notChecked }: Proof): string {
  const sections: [string, string[]][] = [
    [verdict, reasons],
    ['Runs', describeRuns(runs)],
    ['Not checked', notChecked],
  ];
  const shown = sections
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => [title, ...lines].join('\n  '));
  return [...shown, `Base commit ${baseCommit}${tree ? `, patched tree ${tree}` : ''}`].join('\n\n');
}

export function define(command: Command): void {
  addCheckOptions(command)
    .requiredOption('--patch <file>', 'the diff to prove, or - for standard input')
    .option('--json', 'print the proof as JSON')
    .action(async (options: VerifyOptions) => {
      const patch = await readPatch(options.patch);
      const { task, repository, config, limits } = await openLocalTask(options);
      const driver = await openDriver();
      const proof = await verifyPatch({ task, repository, config, patch, onProgress: progress }, { driver, limits });
      finish(options, { json: proof, text: describe(proof), ok: proof.verdict === 'verified' });
    });
}
