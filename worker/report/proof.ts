import { codeBlock, codeSpan, defuse } from '../../src/domain/markdown.ts';
import type { Proof, ProofRun } from '../../src/domain/proof.ts';
import { scrub } from '../../src/domain/scrub.ts';
import { plural } from '../../src/domain/text.ts';
import { bullets, codeCell, duration, folded, paragraphs, section, table } from './parts.ts';

/** Where a toolchain is installed says nothing to a reviewer, and something about the worker's machine. */
const PROGRAM_FOLDER = /^\/\S*\/bin\//gm;
const MOST_TESTS = 12;
const MOST_RUNS = 16;
const OUTPUT_CHARACTERS = { failing: 1500, passing: 500 };

const HEADLINES: Record<Proof['verdict'], string> = {
  verified: '**Verified.** The harness ran these checks in a fresh sandbox, out of reach of whoever wrote the patch.',
  review: '**Needs your judgement.** The patch may be right, but the proof cannot vouch for it:',
  refused: '**Refused.** The patch did not pass the proof:',
};

export function renderVerdict({ verdict, reasons }: Proof): string {
  return paragraphs(HEADLINES[verdict], bullets(reasons));
}

function isRepeatOf(run: ProofRun, other: ProofRun | undefined): boolean {
  return run.phase === other?.phase && run.command === other.command && run.exitCode === other.exitCode;
}

function runRows(runs: readonly ProofRun[]): string[][] {
  const groups: [ProofRun, ...ProofRun[]][] = [];
  for (const run of runs) {
    if (isRepeatOf(run, groups.at(-1)?.[0])) groups.at(-1)?.push(run);
    else groups.push([run]);
  }
  return groups.slice(0, MOST_RUNS).map((group) => {
    const [{ phase, command, exitCode, counts }] = group;
    const tally = Object.entries(counts ?? {}).filter(([, count]) => count > 0);
    return [
      group.length > 1 ? `${phase} × ${group.length}` : phase,
      codeCell(command.replace(PROGRAM_FOLDER, '')),
      String(exitCode),
      tally.map(([status, count]) => `${count} ${status}`).join(', ') || 'no report',
      duration(group.reduce((sum, run) => sum + run.durationMs, 0)),
    ];
  });
}

function endOf({ output, exitCode }: ProofRun): string {
  const text = scrub(defuse(output)).trim();
  const limit = exitCode === 0 ? OUTPUT_CHARACTERS.passing : OUTPUT_CHARACTERS.failing;
  return text.length <= limit ? text : text.slice(-limit).replace(/^.*\n/, '…\n');
}

function outputOf(runs: readonly ProofRun[]): string {
  const firstOfEachPhase = runs.filter((run, index) => runs.findIndex(({ phase }) => phase === run.phase) === index);
  return paragraphs(
    ...firstOfEachPhase
      .filter((run) => run.output.trim() !== '')
      .slice(0, 4)
      .map((run) => `${run.phase}:\n\n${codeBlock(endOf(run))}`),
  );
}

/** The verification log. Every figure in it comes from a recorded run. */
export function renderVerification({ baseCommit, tree, tests, runs, notChecked }: Proof): string {
  const listed = tests.toSorted((a, b) => Number(b.target) - Number(a.target)).slice(0, MOST_TESTS);
  const log = paragraphs(
    `Base commit ${codeSpan(baseCommit)}${tree ? `, patched tree ${codeSpan(tree)}` : ''}.`,
    table(
      ['Test', 'Before', 'After'],
      listed.map((test) => [codeCell(test.name), test.before, test.after]),
    ),
    tests.length > listed.length && `And ${plural(tests.length - listed.length, 'more test')}.`,
    table(['Run', 'Command', 'Exit', 'Tests', 'Time'], runRows(runs)),
    folded('Output', outputOf(runs)),
  );
  return paragraphs(section('Verification', log), section('Not checked', bullets(notChecked)));
}

export function renderProof(proof: Proof): string {
  return scrub(paragraphs(renderVerdict(proof), renderVerification(proof)));
}
