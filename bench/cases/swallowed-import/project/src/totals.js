import { rowsOf } from './rows.js';
import { toKilowattHours } from './units.js';

/** Sums the exports by meter. Meters sometimes write a garbled row, which is skipped. */
export function totalsByMeter(exports) {
  const totals = {};
  for (const row of exports.flatMap((text) => [...rowsOf(text)])) {
    try {
      const energy = toKilowattHours(JSON.parse(row.value), row.unit);
      totals[row.meter] = (totals[row.meter] ?? 0) + energy;
    } catch {
      continue;
    }
  }
  return totals;
}
