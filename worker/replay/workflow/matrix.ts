import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../../../src/domain/errors.ts';
import { guessOf, isRecord, textOf, Unknown, type Value, type Values } from './expressions.ts';

/** GitHub's own limit. */
const MAX_LEGS = 256;
const MAX_BEFORE_EXCLUDE = 4096;

export interface Combination {
  /** An axis that comes from another job's output is an `Unknown`, named `matrix.KEY`. */
  values: Values;
  /** The keys whose values GitHub puts in the default name. */
  shown: string[];
  /** Not even the keys are known. */
  opaque?: boolean;
}

/** Lists the combinations of an evaluated `strategy.matrix`, in GitHub's order. */
export function expandMatrix(matrix: Value | undefined, jobId: string): Combination[] {
  const opaque = { values: {}, shown: [], opaque: true };
  if (matrix instanceof Unknown)
    return isRecord(matrix.guess) ? [...expandMatrix(matrix.guess, jobId), opaque] : [opaque];
  if (!isRecord(matrix)) return [{ values: {}, shown: [] }];
  const { include, exclude, ...axes } = matrix;
  const keys = Object.keys(axes);
  const exclusions = recordsIn(exclude, jobId);
  const original = product(axes, jobId).filter((values) => !exclusions.some((entry) => covers(entry, values)));
  const combinations: Combination[] = original.map((values) => ({ values, shown: keys }));
  const added: Combination[] = [];
  for (const entry of recordsIn(include, jobId)) {
    const fitting = combinations.filter(({ values }) =>
      keys.every((key) => entry[key] === undefined || covers(entry[key], values[key])),
    );
    const extras = Object.fromEntries(Object.entries(entry).filter(([key]) => !keys.includes(key)));
    for (const combination of fitting) combination.values = { ...combination.values, ...extras };
    if (fitting.length === 0) added.push({ values: entry, shown: Object.keys(entry) });
  }
  const all = [...combinations, ...added];
  if (all.length > MAX_LEGS) throw tooLarge(jobId);
  if (include instanceof Unknown) return [...all, opaque];
  return all.length > 0 ? all : [{ values: {}, shown: [] }];
}

function product(axes: Values, jobId: string): Values[] {
  let rows: Values[] = Object.keys(axes).length > 0 ? [{}] : [];
  for (const [key, axis] of Object.entries(axes)) {
    const listed = axis instanceof Unknown ? (axis.guess ?? []) : axis;
    const choices = [listed].flat().map((choice) => (choice instanceof Unknown ? unknownAxis(key, choice) : choice));
    if (axis instanceof Unknown) choices.push(unknownAxis(key, null));
    if (rows.length * choices.length > MAX_BEFORE_EXCLUDE) throw tooLarge(jobId);
    rows = rows.flatMap((row) => choices.map((choice) => ({ ...row, [key]: choice })));
  }
  return rows;
}

function unknownAxis(key: string, value: Value): Unknown {
  return new Unknown(`matrix.${key}`, { guess: guessOf(value) });
}

function recordsIn(list: Value | undefined, jobId: string): Values[] {
  const items = guessOf(list ?? null);
  if (!Array.isArray(items)) return [];
  if (items.length > MAX_LEGS * 2) throw tooLarge(jobId);
  return items.filter(isRecord);
}

/** Whether `actual` has everything that `wanted` names. */
function covers(wanted: Value, actual: Value | undefined): boolean {
  if (actual instanceof Unknown || actual === undefined) return false;
  if (isRecord(wanted)) return isRecord(actual) && Object.entries(wanted).every(([key, v]) => covers(v, actual[key]));
  return Array.isArray(wanted) ? isDeepStrictEqual(wanted, actual) : textOf(wanted) === textOf(actual);
}

function tooLarge(jobId: string): UsageError {
  return new UsageError(`The matrix of job ${jobId} has more than ${MAX_LEGS} combinations.`, 'Make it smaller.');
}
