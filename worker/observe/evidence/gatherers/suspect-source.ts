import type { Findings, Gatherer, Inquiry } from '../gatherer.ts';
import { excerpt, linesIn, listing, sizeOf } from '../listing.ts';
import type { CodeFile } from '../project.ts';
import { suspectsOf } from '../suspects.ts';

const LIMIT = 3600;
const LONGEST_FUNCTION = 2200;
const SHORTEST_EXCERPT = 500;
/** A file this small is shown whole, since its constants and imports may be the fault. */
const SMALL_FILE = 800;
/** If all the suspect files together are this small, showing them costs less than one more turn would. */
const SMALL_PROJECT = 3600;
/** A function that scores less than this part of the best is not worth its tokens. */
const WEAKEST = 0.25;
const MOST_FUNCTIONS = 10;
const AROUND_COMPLAINT = 2;

function allLines({ lines }: CodeFile): number[] {
  return lines.map((_, index) => index + 1);
}

async function gather({ project, leads, symptom }: Inquiry): Promise<Findings> {
  const suspects = await suspectsOf(project, leads);
  const best = suspects[0]?.score ?? 0;
  const shown = new Map<string, Set<number>>();
  const files = new Map<string, CodeFile>();
  for (const { file } of suspects) files.set(file, await project.read(file));
  const allSmall =
    symptom !== 'build' && [...files.values()].flatMap(({ lines }) => lines).join('\n').length <= SMALL_PROJECT;
  if (allSmall) return { items: [...files].map(([file, code]) => listing(file, code, allLines(code))) };

  let room = LIMIT;
  // Each complaint of a compiler or a linter needs an edit, in the tests too.
  for (const { file, line } of symptom === 'build' ? leads : []) {
    const code = await project.read(file);
    const known = shown.get(file) ?? new Set();
    const around = { file, start: Math.max(1, line - AROUND_COMPLAINT), end: line + AROUND_COMPLAINT };
    const lines = linesIn(code, around).filter((each) => !known.has(each));
    if (lines.length === 0 || sizeOf(code, lines) > room - SHORTEST_EXCERPT) continue;
    room -= sizeOf(code, lines);
    shown.set(file, new Set([...known, ...lines]));
  }
  for (const suspect of suspects.filter(({ score }) => score >= best * WEAKEST).slice(0, MOST_FUNCTIONS)) {
    const { file } = suspect;
    const code = await project.read(file);
    const known = shown.get(file) ?? new Set();
    const fresh = (lines: number[]): number[] => lines.filter((line) => !known.has(line));
    const wholeFile = allLines(code);
    // The first suspect may be long. The others share what is left.
    const share = shown.size === 0 ? LONGEST_FUNCTION : Math.max(room / 2, SHORTEST_EXCERPT);
    const longest = symptom === 'build' ? SHORTEST_EXCERPT : share;
    const small = sizeOf(code, wholeFile) <= Math.min(SMALL_FILE, room);
    const lines = fresh(small ? wholeFile : excerpt(code, suspect, suspect.lines.slice(0, 6), longest));
    if (sizeOf(code, lines) > room) continue;
    room -= sizeOf(code, lines);
    shown.set(file, new Set([...known, ...lines]));
  }
  return {
    items: await Promise.all([...shown].map(async ([file, lines]) => listing(file, await project.read(file), lines))),
  };
}

/** The functions that the other evidence points at, exactly as they are written. */
export const suspectSource: Gatherer = {
  name: 'suspect source',
  symptoms: ['failure', 'timeout', 'hang', 'intermittent', 'build'],
  gather,
};
