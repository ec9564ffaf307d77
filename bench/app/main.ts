import { parseArgs } from 'node:util';
import { benchBurst } from './burst.ts';
import { benchFaults } from './faults.ts';

const { values } = parseArgs({
  options: {
    deliveries: { type: 'string', default: '5000' },
    repairs: { type: 'string', default: '200' },
    seed: { type: 'string', default: '1' },
  },
});
const burst = await benchBurst(Number(values.deliveries));
console.log(burst);
const faults = await benchFaults(Number(values.repairs), values.seed);
console.log(faults);
const flaws = [
  burst.lost,
  faults.lostJobs,
  faults.duplicatePullRequests,
  faults.duplicateComments,
  faults.leftoverProcesses,
];
process.exitCode = flaws.some(Boolean) ? 1 : 0;
