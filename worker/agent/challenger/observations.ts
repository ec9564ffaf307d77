import { SCRATCH } from '../../../sandbox/sandbox.ts';
import type { Proof } from '../../../src/domain/proof.ts';
import { oneLine } from '../../../src/domain/text.ts';

/** The challenger's tests append a line to this file for each input that they only observe. */
export const OBSERVATIONS_FILE = `${SCRATCH}/observations.txt`;

const MOST_SHOWN = 8;
const CELL_CHARACTERS = 120;

function resultsIn(text: string | null): Map<string, string> {
  const lines = (text ?? '').split('\n').map((line) => /^(.+?) => (.*)$/.exec(line));
  return new Map(lines.flatMap((match) => (match ? [[match[1] ?? '', match[2] ?? ''] as const] : [])));
}

/** The inputs whose result differs between the old code and every run of the new, in which it is steady. */
export function changedBehaviour(
  old: string | null,
  ...patched: (string | null)[]
): NonNullable<Proof['changedBehaviour']> {
  const runs = patched.map(resultsIn);
  return [...resultsIn(old)]
    .flatMap(([input, before]) => {
      const after = runs[0]?.get(input);
      const isChange = after !== undefined && after !== before && runs.every((run) => run.get(input) === after);
      const cell = (text: string): string => oneLine(text, CELL_CHARACTERS);
      return isChange ? [{ input: cell(input), before: cell(before), after: cell(after) }] : [];
    })
    .slice(0, MOST_SHOWN);
}
