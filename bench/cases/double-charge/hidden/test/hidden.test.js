import assert from 'node:assert/strict';
import { test } from 'node:test';
import { post } from '../src/serve.js';
import { pay } from '../src/shop.js';
import { startSystem } from './system.js';

test('two equal payments are both charged, once each', async (context) => {
  const { bank, gateway } = await startSystem(context);
  await post(bank, '/lose-replies', { count: 2 });
  await pay(gateway, 30);
  await pay(gateway, 30);
  assert.equal(await post(bank, '/total', {}), 60);
});
