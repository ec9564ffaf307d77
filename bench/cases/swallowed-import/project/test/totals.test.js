import assert from 'node:assert/strict';
import { test } from 'node:test';
import { totalsByMeter } from '../src/totals.js';
import { UPLOADS } from './meters.js';

test('skips a garbled row', () => {
  assert.deepEqual(totalsByMeter(['meter;value;unit\na;1;kWh\na;?;kWh']), { a: 1 });
});

test('sums both kinds of meter', () => {
  assert.deepEqual(totalsByMeter(UPLOADS), { hall: 4.5, shed: 6.5 });
});
