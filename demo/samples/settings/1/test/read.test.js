import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readSettings } from '../src/read.js';

test('fills in the defaults', () => {
  assert.deepEqual(readSettings('region: north'), { region: 'north', workers: 3 });
});
