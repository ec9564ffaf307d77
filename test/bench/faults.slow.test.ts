import { expect, test } from 'vitest';
import { benchFaults } from '../../bench/app/faults.ts';

test('a small fault benchmark loses nothing, repeats nothing and leaves nothing running', async () => {
  const report = await benchFaults(10, '1');
  expect(report).toMatchObject({ lostJobs: 0, duplicatePullRequests: 0, duplicateComments: 0, leftoverProcesses: 0 });
  expect(Object.keys(report.injected)).toEqual(expect.arrayContaining(['worker killed', 'Redis killed']));
});
