import { listProcesses, proportionalBytes, residentBytes } from './processes.mjs';

const INTERVAL_MS = 100;

/** The mark that uses the most, if all together use more than `limit`. */
function heaviestOver(limit, processes, weigh) {
  const byMark = new Map();
  for (const { pid, mark } of processes) byMark.set(mark, (byMark.get(mark) ?? 0) + weigh(pid));
  if ([...byMark.values()].reduce((sum, weight) => sum + weight, 0) <= limit) return undefined;
  return [...byMark].sort((a, b) => b[1] - a[1])[0][0];
}

/** Calls `stop(mark, reason)` for the heaviest job whenever the sandbox is over a limit. */
export function watchLimits(limits, stop) {
  setInterval(() => {
    const processes = listProcesses();
    const crowded = heaviestOver(limits.processes, processes, () => 1);
    if (crowded !== undefined) return stop(crowded, 'processes');
    if (heaviestOver(limits.memoryBytes, processes, residentBytes) === undefined) return;
    const bloated = heaviestOver(limits.memoryBytes, processes, proportionalBytes);
    if (bloated !== undefined) stop(bloated, 'memory');
  }, INTERVAL_MS);
}
