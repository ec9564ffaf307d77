import { listJobs, type NamedLeg } from './find-job.ts';
import { byPreference } from './leg-preference.ts';
import { callersOf, foreignSystemOf, jobKey, type Leg, runnerOf, waitsFor } from './legs.ts';

/** The Linux jobs that end before `leg` starts, the most ordinary first. Deployments are never among them. */
export async function earlierJobs(leg: Leg): Promise<NamedLeg[]> {
  const all = await listJobs((callersOf(leg).at(-1) ?? leg).invocation);
  const earlier = all.filter((other) => waitsFor(leg, other.leg) && !waitsFor(other.leg, leg));
  const runnable = earlier.filter(
    ({ leg: one }) => !one.job.uses && !one.job.environment && !foreignSystemOf(runnerOf(one)),
  );
  return byPreference(runnable, (named) => named.leg);
}

/** One leg of each job whose outputs reach the steps of `leg`. Those that only decide whether it runs do not count. */
export async function jobsReadBy(leg: Leg): Promise<NamedLeg[]> {
  const keys = callersOf(leg).flatMap(({ invocation, job }) => {
    const text = JSON.stringify({ ...job, if: null });
    return (job.needs ?? []).filter((id) => text.includes(`needs.${id}.outputs`)).map((id) => jobKey(invocation, id));
  });
  const earlier = keys.length > 0 ? await earlierJobs(leg) : [];
  return keys.flatMap((key) => earlier.find((other) => jobKey(other.leg.invocation, other.leg.id) === key) ?? []);
}
