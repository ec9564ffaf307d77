import assert from 'node:assert/strict';
import { test } from 'node:test';
import { post } from '../src/serve.js';
import { pay } from '../src/shop.js';
import { startSystem } from './system.js';

test('a payment is charged', async (context) => {
  const { bank, gateway } = await startSystem(context);
  await pay(gateway, 30);
  assert.equal(await post(bank, '/total', {}), 30);
});

test('a payment survives a lost reply', async (context) => {
  const { bank, gateway } = await startSystem(context);
  await post(bank, '/lose-replies', { count: 1 });
  await pay(gateway, 30);
  assert.equal(await post(bank, '/total', {}), 30);
});
