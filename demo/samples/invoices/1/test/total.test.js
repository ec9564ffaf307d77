import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/total.js';

test('adds up the lines', () => {
  assert.equal(total([{ cents: 250, quantity: 2 }, { cents: 99, quantity: 1 }]), 599);
});
