import type { TestResult } from '../../../../src/domain/check-run.ts';
import { plural } from '../../../../src/domain/text.ts';
import { isPresent } from '../../../languages/parts/lacking.ts';
import { focusedStep } from '../../runners/focus.ts';
import type { Findings, Gatherer, Inquiry, Lead } from '../gatherer.ts';
import { probesFor } from '../languages.ts';
import { functionAround, type Project } from '../project.ts';
import { placeOf } from '../snapshots.ts';
import { type RankedLine, rankLines, type Spectrum, spectrumOf } from '../spectrum.ts';

/** Passing tests run in groups of these sizes, the failing test's nearest neighbours first. */
const GROUP_SIZES = [1, 4, 16, 64];
/** What the passing tests may take together, by their times in the failed run. The model waits for them. */
const PASSING_TESTS_MS = 2500;
const QUICK_TEST_MS = 20;
const RUNS_WHEN_INTERMITTENT = 8;
/** The weight of a line about which all that is known is that it ran. */
const RAN = 0.3;
const MOST_OTHER_FAILURES = 4;
const MOST_SHOWN = 5;
const MOST_LEADS = 2000;
const NO_STATEMENT = /^\s*($|\/\/|\/?\*|#|[\])};,\s]+$|\}? ?else\b[ {:]*$)/;

/** The first is kept whatever it takes, since without one there is nothing to compare with. */
function affordable(tests: readonly TestResult[]): TestResult[] {
  let totalMs = 0;
  return tests.filter(({ durationMs = 0 }, index) => {
    if (index > 0 && totalMs + durationMs > Math.max(PASSING_TESTS_MS, totalMs + QUICK_TEST_MS)) return false;
    totalMs += durationMs;
    return true;
  });
}

function passingGroups({ run, failures: [failure] }: Inquiry): TestResult[][] {
  const at = run.tests.findIndex((test) => test.id === failure?.id);
  // A subtest cannot run without its failing siblings.
  const failing = new Set(run.tests.filter((test) => test.status === 'failed').map((test) => test.origin?.selector));
  const nearest = run.tests
    .map((test, index) => ({
      test,
      distance: Math.abs(index - at) + (test.file === failure?.file ? 0 : run.tests.length),
    }))
    .filter(({ test }) => test.status === 'passed' && test.origin?.selector && !failing.has(test.origin.selector))
    .sort((a, b) => a.distance - b.distance)
    .map(({ test }) => test);
  const chosen = affordable(nearest);
  return GROUP_SIZES.map((size) => chosen.splice(0, size));
}

/** Each run is of a group of tests, or with an empty group, of the failing step itself. */
function plannedRuns(inquiry: Inquiry): TestResult[][] {
  if (inquiry.symptom === 'intermittent') return Array.from({ length: RUNS_WHEN_INTERMITTENT }, () => []);
  const [nearest = [], ...further] = passingGroups(inquiry);
  const others = [nearest, inquiry.failures.slice(1, 1 + MOST_OTHER_FAILURES), ...further];
  return [[], ...others.filter((group) => group.length > 0)];
}

async function collect(inquiry: Inquiry): Promise<Spectrum[]> {
  const spectra: Spectrum[] = [];
  let lastMs = 0;
  for (const group of plannedRuns(inquiry)) {
    if (inquiry.remainingMs() <= lastMs) break;
    const started = Date.now();
    const step = group.length > 0 ? await focusedStep(inquiry.workspace, inquiry.run, group) : inquiry.step;
    const spectrum = await spectrumOf(inquiry, step);
    if (spectrum.lines.size === 0) break;
    // A passing test that fails here was cut short or upset by the probe, and says nothing.
    if (spectrum.passed || group[0]?.status !== 'passed') spectra.push(spectrum);
    lastMs = Date.now() - started;
  }
  return spectra;
}

async function statementsAmong(ranked: readonly RankedLine[], project: Project): Promise<RankedLine[]> {
  const kept: RankedLine[] = [];
  for (const each of ranked) {
    if (kept.length === MOST_LEADS) break;
    const code = await project.read(each.file);
    const span = functionAround(code, each.line);
    // Loading a file executes the first line of each function in it.
    const inBody = span && (each.line > span.start || span.end === span.start);
    if (inBody && !code.isTest(each.line) && !NO_STATEMENT.test(code.lines[each.line - 1] ?? '')) kept.push(each);
  }
  return kept;
}

/** One row for the lines of a file that share a score. */
function describe(ranked: readonly RankedLine[]): string {
  const rows = new Map<string, number[]>();
  for (const { file, line, score } of ranked) {
    const key = `${score.toFixed(2)} ${file}`;
    rows.set(key, [...(rows.get(key) ?? []), line]);
  }
  const list = (lines: number[]): string => `${lines.slice(0, 12).join(',')}${lines.length > 12 ? ',…' : ''}`;
  return [...rows]
    .slice(0, MOST_SHOWN)
    .map(([key, lines]) => `${key}:${list(lines)}`)
    .join('\n');
}

async function gather(inquiry: Inquiry): Promise<Findings> {
  if (!probesFor(inquiry).every((probes) => isPresent(probes.coverage))) return {};
  const spectra = await collect(inquiry);
  const ranked = await statementsAmong(rankLines(spectra), inquiry.project);
  const passing = spectra.filter(({ passed }) => passed).length;
  const [highest, lowest] = [ranked[0]?.score ?? 0, ranked.at(-1)?.score ?? 0];
  const standing = (score: number): number => (highest > lowest ? (score - lowest) / (highest - lowest) : 0);
  // Where tests fail in different places, what every run executes, such as start-up, has the best score.
  const isCommon = (line: RankedLine): boolean => passing > 0 && spectra.every(({ lines }) => lines.has(placeOf(line)));
  const leads = ranked.map(
    (each): Lead => ({
      file: each.file,
      line: each.line,
      weight: isCommon(each) ? RAN : RAN + (1 - RAN) * standing(each.score) ** 2,
      source: 'coverage',
    }),
  );
  const heading = `lines ranked by Ochiai from the coverage of ${plural(spectra.length - passing, 'failing run')} and ${passing} passing`;
  const standingOut = ranked.filter(({ score }) => score > lowest || (passing > 0 && score === 1));
  const text = describe(standingOut.filter((each) => !isCommon(each)));
  return { items: [{ heading, text, limit: 500, hypothesis: true }], leads };
}

/** The lines that failing runs execute and passing runs do not, in Python, Node.js and Go. */
export const coverage: Gatherer = {
  name: 'coverage',
  symptoms: ['failure', 'timeout', 'intermittent'],
  timeShare: 0.45,
  gather,
};
