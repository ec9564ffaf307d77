import { diffLines } from 'diff';
import type { Findings, Gatherer, Inquiry } from '../gatherer.ts';
import { tidy } from '../reports.ts';

const LONGEST_COMPARED = 100_000;
const DIFF_TIMEOUT_MS = 2000;
/** These differ between any two runs. */
const TIMING = /\d[\d.]* ?m?s\b|(?<=duration_ms:? )[\d.]+|\d\d:\d\d:\d\d[.,\d]*|0x[\da-f]{6,}/g;

function comparable(output: string): string {
  return `${tidy(output.slice(-LONGEST_COMPARED)).replace(TIMING, '…')}\n`;
}

/** The lines that only one of two outputs has, less those that `known` already shows. */
function differences(passing: string, failing: string, known = ''): string {
  const changes = diffLines(comparable(passing), comparable(failing), { timeout: DIFF_TIMEOUT_MS }) ?? [];
  const shown = comparable(known);
  return changes
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) =>
      value
        .split('\n')
        .filter((line) => !shown.includes(line.trim()))
        .map((line) => `${added ? '+' : '-'} ${line}`),
    )
    .join('\n');
}

async function gather({ repeats, run, failures }: Inquiry): Promise<Findings> {
  if (!repeats || repeats.red.length === repeats.runs.length) return {};
  const { runs, red } = repeats;
  const passing = runs.findLast((each) => !red.includes(each));
  // The first run may be of the whole check and the later ones of a few tests.
  const failing = red.findLast((each) => each.command === passing?.command) ?? run;
  const rate = `failed in ${red.length} of ${runs.length} runs: ${runs.map((each) => (red.includes(each) ? 'F' : '.')).join('')}`;
  const differing = differences(passing?.output ?? '', failing.output, failures[0]?.message);
  const text = differing ? `${rate}\nonly in a passing run (-), only in a failing run (+):\n${differing}` : rate;
  return { items: [{ heading: `${failing.command}  # repeated`, text, limit: 900 }] };
}

/** How often it fails, and how the output of a failing run differs from a passing one's. */
export const intermittent: Gatherer = { name: 'repeats', symptoms: ['intermittent', 'hang'], gather };
