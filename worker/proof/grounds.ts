import type { Proof, ProofRun } from '../../src/domain/proof.ts';
import { outcomeOf, type Phase } from '../../src/domain/proof-phases.ts';
import { oneLine, plural } from '../../src/domain/text.ts';
import { namesOf } from './remarks.ts';

function runsFor(runs: readonly ProofRun[], ...phases: Phase[]): ProofRun[] {
  return runs.filter((run) => phases.some((phase) => phase === run.phase));
}

function passes(runs: readonly ProofRun[]): number {
  return runs.filter((run) => outcomeOf(run) === 'passed').length;
}

/** The reason for `verified`. It is given the record alone, so it can say nothing that the record does not show. */
export function groundsOf({ runs, tests }: Pick<Proof, 'runs' | 'tests'>): string {
  const targets = tests.filter(({ target }) => target);
  const failure = runsFor(runs, 'before', 'rest of the job at the base', 'new tests, old source').findLast(
    (run) => outcomeOf(run) !== 'passed',
  );
  const subject = targets.length > 0 ? namesOf(targets) : `"${oneLine(failure?.step ?? failure?.command ?? '', 120)}"`;
  // One command may compile and then run tests, of which some cannot pass here.
  const last = runsFor(runs, 'after', 'after, again', 'rest of the job').at(-1);
  const stillFails = targets.length === 0 && last && outcomeOf(last) !== 'passed' && last.command === failure?.command;
  const withPatch = stillFails ? 'got past that failure' : 'passed';
  const repeats = runsFor(runs, 'repeat');
  const others = passes(runsFor(runs, 'other job'));
  const job =
    passes(runsFor(runs, 'after', 'after, again')) > 0
      ? 'The whole job passes on a clean checkout'
      : 'The job fails here only where the sandbox is at fault, as listed under "Not checked"';
  return [
    `${subject} failed without the patch and ${withPatch} with it${repeats.length > 0 ? `, and then in ${passes(repeats)} of ${plural(repeats.length, 'repeat')}` : ''}.`,
    `${job}${others > 0 ? `, and ${plural(others, 'other CI job')} passed` : ''}.`,
  ].join(' ');
}
