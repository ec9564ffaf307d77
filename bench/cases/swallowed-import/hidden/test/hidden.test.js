import assert from 'node:assert/strict';
import { test } from 'node:test';
import { totalsByMeter } from '../src/totals.js';

test('any column may come last', () => {
  assert.deepEqual(totalsByMeter(['value;unit;meter\r\n1;kWh;a\r\n2;kWh;a\r\n']), { a: 3 });
});
