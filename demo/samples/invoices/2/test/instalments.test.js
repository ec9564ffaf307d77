import assert from 'node:assert/strict';
import { test } from 'node:test';
import { instalments } from '../src/instalments.js';

test('splits an amount evenly', () => {
  assert.deepEqual(instalments(9000, 3), [3000, 3000, 3000]);
});
