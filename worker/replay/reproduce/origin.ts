import type { JobRun } from '../../../src/domain/check-run.ts';
import type { Reproduction } from '../../../src/domain/reproduction.ts';
import type { Control } from '../control/control.ts';
import { describeDrift, findDrift } from '../drift/find-drift.ts';
import type { Environment } from '../environment/workspace.ts';
import { bisect, type Failure } from './bisect.ts';

/** What brought the failure in: a commit, a release of a dependency, or nothing that could be found. */
export type Origin = Pick<Reproduction, 'culprit' | 'drift'>;

export const NO_ORIGIN: Origin = { culprit: null };

export async function findOrigin(
  environment: Environment,
  control: Control,
  failure: Failure & { run: JobRun },
  { timeoutMs, asOf }: { timeoutMs: number; asOf?: string },
): Promise<Origin> {
  const found =
    control.commit === environment.commit
      ? 'older'
      : await bisect(environment, control.commit, failure, timeoutMs, (await control.known()) ?? undefined);
  if (found !== 'older') return found ?? NO_ORIGIN;
  return { culprit: null, drift: (await findDrift(control, failure.run, asOf)) ?? undefined };
}

export function withOrigin(reproduction: Reproduction, origin: Origin): Reproduction {
  const summary = origin.drift ? `${reproduction.summary} ${describeDrift(origin.drift)}` : reproduction.summary;
  return { ...reproduction, ...origin, summary };
}
