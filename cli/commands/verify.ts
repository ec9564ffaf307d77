import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import type { Command } from 'commander';
import { messageOf, UsageError } from '../../src/domain/errors.ts';
import type { Proof, ProofRun } from '../../src/domain/proof.ts';
import { describeOutcome, groupRuns, meaningOf } from '../../src/domain/proof-phases.ts';
import { verifyPatch } from '../../worker/pipeline/verify.ts';
import { addCheckOptions, type CheckOptions, openLocalTask } from '../check-options.ts';
import { finish, type OutputOptions } from '../output.ts';
import { localReplayOptions } from '../replay-options.ts';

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
  return groupRuns(runs).map((group) => {
    const [run] = group;
    const details = [
      run.subject,
      group.length > 1 && `${group.length} times`,
      run.counts && `${run.counts.passed} passed, ${run.counts.failed} failed`,
      `${(group.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000).toFixed(1)} s`,
    ];
    return `${meaningOf(run).title} (${details.filter(Boolean).join('; ')}). ${describeOutcome(run)}.`;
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
      const local = await openLocalTask(options);
      const replay = await localReplayOptions(local);
      const proof = await verifyPatch(
        { ...replay, patch, commandSeconds: options.timeout },
        { ...replay, limits: local.limits },
      );
      finish(options, { json: proof, text: describe(proof), ok: proof.verdict === 'verified' });
    });
}
