import type { JobRun } from '../../../src/domain/check-run.ts';
import type { Drift, ReleaseChange } from '../../../src/domain/drift.ts';
import { listSome } from '../../../src/domain/text.ts';
import type { Control } from '../control/control.ts';
import { changesBetween, type Dependency } from '../control/dependencies.ts';
import { isGreen, sameFailure } from '../control/same-failure.ts';

const HOUR_MS = 3_600_000;
/** One package seldom has two releases in a day, while telling two packages apart is worth a closer look. */
const CLOSE_ENOUGH_MS = { onePackage: 24 * HOUR_MS, several: HOUR_MS };
const BUDGET_MS = 10 * 60_000;

interface Sample {
  time: number;
  dependencies: Dependency[];
}

/** A patch release that follows at once leaves no room for another between the two. */
function areAdjacent({ from, to }: ReleaseChange): boolean {
  const [, stem, patch] = /^(\d+\.\d+\.)(\d+)$/.exec(from ?? '') ?? [];
  return stem !== undefined && to === `${stem}${Number(patch) + 1}`;
}

function isSettled(changes: readonly ReleaseChange[], spanMs: number): boolean {
  const [only, other] = changes;
  if (!only) return true;
  return other ? spanMs <= CLOSE_ENOUGH_MS.several : spanMs <= CLOSE_ENOUGH_MS.onePackage || areAdjacent(only);
}

/**
 * Finds the release that broke the green commit. It bisects time and not versions, so each trial is a set that the
 * project's own package manager really resolved. Null when the dependencies do not explain the failure.
 */
export async function findDrift(control: Control, failed: JobRun, asOf: string | undefined): Promise<Drift | null> {
  const now = await control.now(failed);
  const then = now && sameFailure(now, failed) ? await control.onItsDay(failed) : null;
  if (!then || !isGreen(then)) return null;

  const sample = async (time: string | undefined): Promise<Sample> => ({
    time: time === undefined ? Date.now() : Date.parse(time),
    dependencies: (await control.asOf(time))?.dependencies ?? [],
  });
  let [green, red] = [await sample(control.date), await sample(asOf)];
  const changes = (): ReleaseChange[] => changesBetween(green.dependencies, red.dependencies);
  const deadline = Date.now() + BUDGET_MS;
  // A failed install lists nothing, so only time can be narrowed down.
  const isListed = (): boolean => red.dependencies.length > 0;
  while (Date.now() < deadline) {
    const spanMs = red.time - green.time;
    if (isListed() ? isSettled(changes(), spanMs) : spanMs <= CLOSE_ENOUGH_MS.onePackage) break;
    const middle = new Date(Math.round((green.time + red.time) / 2000) * 1000).toISOString();
    const run = (await control.asOf(middle))?.run;
    if (run && isGreen(run)) green = await sample(middle);
    else if (run && sameFailure(run, failed)) red = await sample(middle);
    else break;
  }
  const [greenAt, redAt] = [new Date(green.time).toISOString(), new Date(red.time).toISOString()];
  return { commit: control.commit, greenAt, redAt, changes: isListed() ? changes() : [] };
}

function describeChange({ name, from, to }: ReleaseChange): string {
  if (to === null) return `the removal of ${name} ${from}`;
  return from === null ? `${name} ${to} (new)` : `${name} ${to} (was ${from})`;
}

export function describeDrift({ commit, greenAt, redAt, changes }: Drift): string {
  const [green, red] = [greenAt, redAt].map((time) => `${time.slice(0, 16).replace('T', ' ')} UTC`);
  const span = `${commit.slice(0, 7)} passes with the dependencies of ${green}, and fails with those of ${red}.`;
  const named = listSome(changes.map(describeChange), 8);
  if (changes.length === 0) return `${span} No npm or Python package was seen to differ.`;
  return changes.length === 1
    ? `The release that broke it is ${named}: ${span}`
    : `${span} The cause is among ${named}.`;
}
