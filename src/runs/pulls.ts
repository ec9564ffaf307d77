import type { Fate } from '../domain/notes.ts';
import type { RunSummary } from './summary.ts';

/** A pull request that the App opened, with every run that was spent on it. */
export interface PullRecord {
  number: number;
  url: string;
  title: string;
  fate: Fate;
  /** When it was merged or closed. */
  endedAt?: string;
  /** Oldest first. */
  runs: RunSummary[];
  dollars: number;
}

export function oldestFirst(a: RunSummary, b: RunSummary): number {
  const [first, second] = a.time === b.time ? [a.runId, b.runId] : [a.time, b.time];
  return first < second ? -1 : Number(first > second);
}

/**
 * The pull requests of one repository's runs, newest first. A run that published nothing still counts: for the pull
 * request on which it was asked for, or else for the first one of its case that had not ended when it began.
 */
export function pullsOf(summaries: readonly RunSummary[]): PullRecord[] {
  const runs = summaries.filter(({ state }) => state !== 'skipped').sort(oldestFirst);
  const pulls = new Map<number, PullRecord>();
  const byCase = new Map<string | undefined, PullRecord[]>();
  for (const { pull, caseId, title } of runs) {
    if (!pull || pull.deed === 'applied' || pulls.has(pull.number)) continue;
    const { number, url, fate, endedAt } = pull;
    const record = { number, url, title, fate, endedAt, runs: [], dollars: 0 };
    pulls.set(number, record);
    if (caseId) byCase.set(caseId, [...(byCase.get(caseId) ?? []), record]);
  }
  const byRun = new Map<string | undefined, PullRecord>();
  for (const run of runs) {
    const record =
      [run.pull?.number ?? 0, ...run.numbers].map((number) => pulls.get(number)).find(Boolean) ??
      byCase.get(run.caseId)?.find(({ endedAt }) => endedAt === undefined || endedAt > run.time) ??
      (run.caseId ? undefined : byRun.get(run.continues));
    if (!record) continue;
    byRun.set(run.runId, record);
    record.runs.push(run);
    record.dollars += run.dollars;
  }
  return [...pulls.values()].reverse();
}
