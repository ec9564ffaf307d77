import type { FailureKind } from '../../../src/domain/triage.ts';
import { ALARMING, DECISIVE, isNoise, messageOf, SPECIFIC, shapeOf } from './signals.ts';
import type { WeighedLine } from './weigh.ts';

const MOST_ERRORS = 5;
const LAST_LINES = 3;
const NEAR_LINES = 400;
/** A count or a heading says that something failed, and not what. */
export const TALLY =
  /\b\d+ (?:tests? )?(?:errors?|problems?|failed|failing|failures?|offenses?|warnings?)\b|Failures: \d|\*\*\* \[|previous errors?|COMPILATION ERROR|\[build failed\]|^(?:\[\w+\])?\W*(?:Traceback \(|What went wrong|FAIL(?:ED|URE)?\W*$|BUILD FAIL)/;
/** The source that a stack trace or a code frame quotes. */
const QUOTED_SOURCE = /^\s*(?:>? *\d+ *[|│:] |>? *(?:throw|raise|assert|return)\b|at |File ")/;
/** Gradle states its error on the next line, in whatever words. */
const ANNOUNCES_ERROR = /\* What went wrong:$/;
const THROWN = /^\W*E {2,}\S|\w*(?:Error|Exception)\b[^:]{0,40}: +\S|\bassertion\b.{0,60}failed/i;

function isStatement({ text }: WeighedLine): boolean {
  const message = messageOf(text);
  return /\p{L}/u.test(message) && !isNoise(text) && !TALLY.test(message) && !QUOTED_SOURCE.test(message);
}

/**
 * The lines that state what went wrong. They all come from the most telling class that the step has, so that two
 * failures never compare equal by a vaguer line that any failure would print.
 */
export function errorsIn(weighed: WeighedLine[], kind: FailureKind): WeighedLine[] {
  const lines = weighed.filter((line) => line.inFailedStep && isStatement(line));
  const from = (weight: number): WeighedLine[] => lines.filter(({ signal }) => (signal?.weight ?? 0) >= weight);
  const reports = from(SPECIFIC).filter(({ signal }) => kind !== 'unknown' && signal?.kind === kind);
  const thrown = from(DECISIVE).filter(({ text }) => THROWN.test(messageOf(text)));
  const classes = [
    ...(kind === 'test' ? [thrown, reports] : [reports, thrown]),
    weighed.filter((line, index) => ANNOUNCES_ERROR.test(weighed[index - 1]?.text ?? '') && line.inFailedStep),
    from(ALARMING),
    lines.slice(-LAST_LINES).reverse(),
  ];
  const best = classes.find((found) => found.length > 0) ?? [];
  // Within a class the log's own order holds, except that what lies far before the rest comes last.
  const isNear = ({ number }: WeighedLine): number => Number((best.at(-1)?.number ?? 0) - number < NEAR_LINES);
  const ordered = best.toSorted((a, b) => isNear(b) - isNear(a));
  const distinct = new Map<string, WeighedLine>();
  for (const line of ordered) if (!distinct.has(shapeOf(line.text))) distinct.set(shapeOf(line.text), line);
  return [...distinct.values()].slice(0, MOST_ERRORS);
}
