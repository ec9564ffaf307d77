import { isTestFile } from '../../../languages/file-roles.ts';
import { isComment } from '../code-lines.ts';
import type { Findings, Gatherer, Inquiry, Lead } from '../gatherer.ts';
import { type Passage, passagesOf } from '../passages.ts';
import { rankPassages } from '../rank-passages.ts';

const MOST_FAILURES = 5;
const MOST_FILES = 20;
/** For the best matches, in order. */
const WEIGHTS = [0.6, 0.5, 0.5];

/** Comments often repeat a test's words, but a lead has to be in a function. */
function linesOfCode({ path, first, text }: Passage): Passage[] {
  return text
    .split('\n')
    .map((line, index) => ({ path, first: first + index, last: first + index, text: line }))
    .filter((line) => !isComment(line.text));
}

async function gather({ project, failures, leads }: Inquiry): Promise<Findings> {
  // A name may begin with its file, which says little about the code.
  const names = failures.slice(0, MOST_FAILURES).map(({ name, file = '' }) => name.replace(file, ''));
  const query = names.join('\n').replaceAll(/\btest_?/gi, '');
  const reached = new Set(leads.toSorted((a, b) => b.weight - a.weight).map(({ file }) => file));
  const passages: Passage[] = [];
  for (const file of [...reached].filter((each) => !isTestFile(each)).slice(0, MOST_FILES))
    passages.push(...passagesOf(file, (await project.read(file)).lines));
  const ranked = rankPassages(passages, query);
  return {
    leads: WEIGHTS.flatMap((weight, rank): Lead[] => {
      const [line] = rankPassages(ranked.slice(rank, rank + 1).flatMap(linesOfCode), query);
      return line ? [{ file: line.path, line: line.first, weight, source: 'name' }] : [];
    }),
  };
}

/** In the files that the other evidence reaches, the lines that read most like the failing tests' names. */
export const testNames: Gatherer = { name: 'test names', symptoms: ['failure'], gather };
