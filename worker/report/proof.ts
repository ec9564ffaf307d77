import { codeBlock, codeSpan, defuse } from '../../src/domain/markdown.ts';
import type { Proof, ProofRun } from '../../src/domain/proof.ts';
import { describeOutcome, groupRuns, isSetback, meaningOf, outcomeOf } from '../../src/domain/proof-phases.ts';
import { scrub } from '../../src/domain/scrub.ts';
import { clip, plural } from '../../src/domain/text.ts';
import { triageText } from '../replay/log/triage.ts';
import { bullets, codeCell, duration, folded, paragraphs, prose, section, table } from './parts.ts';

/** Where a toolchain is installed says nothing to a reviewer, and something about the worker's machine. */
const PROGRAM_FOLDER = /^\/\S*\/bin\//gm;
const MOST_TESTS = 12;
const MOST_ROWS = 30;
const MOST_EXCERPTS = 3;
const EXCERPT_CHARACTERS = 1200;

const HEADLINES: Record<Proof['verdict'], string> = {
  verified: '**Verified.**',
  review: '**Needs your judgement.**',
  refused: '**Refused.**',
};

const STATES: Record<Proof['tests'][number]['before'], string> = {
  passed: 'passed',
  failed: 'failed',
  skipped: 'skipped',
  unloadable: 'did not load',
  absent: 'not run',
};

/** The verdict with its gravest reason on the same line, and any others below. */
export function renderVerdict({ verdict, reasons: [first = '', ...others] }: Proof): string {
  return paragraphs(`${HEADLINES[verdict]} ${prose(first, 700)}`, bullets(others));
}

function titleOf(run: ProofRun): string {
  return prose(meaningOf(run).title) + (run.subject ? ` (${codeCell(run.subject)})` : '');
}

function runRow(group: readonly [ProofRun, ...ProofRun[]]): string[] {
  const [run] = group;
  const tally = Object.entries(run.counts ?? {}).filter(([, count]) => count > 0);
  return [
    titleOf(run) + (group.length > 1 ? `, ${group.length} times` : ''),
    describeOutcome(run),
    tally.map(([status, count]) => `${count} ${status}`).join(', ') || `exit status ${run.exitCode}`,
    codeCell(run.command.replace(PROGRAM_FOLDER, '')),
    duration(group.reduce((sum, { durationMs }) => sum + durationMs, 0)),
  ];
}

/** The failure that was to be fixed, and whatever went against the patch. A pass has no lines that matter. */
function excerpts(runs: readonly ProofRun[]): string {
  const failures = runs.filter((run) => outcomeOf(run) !== 'passed');
  const original = failures.find(({ side }) => side === 'base') ?? failures.find(({ phase }) => phase === 'before');
  const shown = new Map<string, ProofRun>();
  for (const run of [...(original ? [original] : []), ...failures.filter(isSetback)]) {
    const lines = scrub(defuse(run.excerpt ?? (triageText(run.output).excerpt || run.output))).trim();
    if (lines !== '' && !shown.has(lines)) shown.set(lines, run);
  }
  return paragraphs(
    ...[...shown]
      .slice(0, MOST_EXCERPTS)
      .map(([lines, run]) => `${titleOf(run)}:\n\n${codeBlock(clip(lines, EXCERPT_CHARACTERS))}`),
  );
}

function renderLog({ baseCommit, tree, runs }: Proof): string {
  const groups = groupRuns(runs);
  return paragraphs(
    `Base commit ${codeSpan(baseCommit)}${tree ? `, patched tree ${codeSpan(tree)}` : ''}.`,
    runs.length > 0 && 'Every run was made in a sandbox that the author of the patch had no access to.',
    table(['Run', 'Result', 'Tests', 'Command', 'Time'], groups.slice(0, MOST_ROWS).map(runRow)),
    groups.length > MOST_ROWS && `And ${plural(groups.slice(MOST_ROWS).flat().length, 'more run')}.`,
    excerpts(runs),
  );
}

function renderChangedBehaviour({ changedBehaviour = [] }: Proof): string {
  const rows = changedBehaviour.map(({ input, before, after }) => [input, before, after].map(codeCell));
  return rows.length > 0
    ? paragraphs(
        'These inputs, which a second model chose as lying outside the reported problem, also give another result now:',
        table(['Input', 'Without the patch', 'With it'], rows),
      )
    : '';
}

/** What was run and what it showed. Every figure in it comes from a recorded run. */
export function renderVerification(proof: Proof): string {
  const { tests, runs, notChecked, leftOut = [] } = proof;
  const listed = tests.toSorted((a, b) => Number(b.target) - Number(a.target)).slice(0, MOST_TESTS);
  const verification = paragraphs(
    table(
      ['Test', 'Without the patch', 'With it'],
      listed.map((test) => [codeCell(test.name), STATES[test.before], STATES[test.after]]),
    ),
    tests.length > listed.length && `And ${plural(tests.length - listed.length, 'more test')}.`,
    renderChangedBehaviour(proof),
    leftOut.length > 0 && `Left out as scratch work, at its author's word: ${leftOut.map(codeSpan).join(', ')}.`,
    folded(`Verification log: ${plural(runs.length, 'run')}`, renderLog(proof)),
  );
  return paragraphs(section('Verification', verification), section('Not checked', bullets(notChecked)));
}

export function renderProof(proof: Proof): string {
  return scrub(paragraphs(renderVerdict(proof), renderVerification(proof)));
}
