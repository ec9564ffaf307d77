import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createClient } from '../src/client.js';
import { patient } from '../src/plugins.js';

function answering(...statuses) {
  return async () => ({ status: statuses.shift() });
}

test('retries a bad gateway', async () => {
  assert.equal((await createClient({ transport: answering(502, 200) })('/')).status, 200);
});

test('a patient client waits out a rate limit', async () => {
  const send = createClient({ plugins: [patient()], retry: { attempts: 5 }, transport: answering(429, 200) });
  assert.equal((await send('/')).status, 200);
});

test('reports the first error that is not worth a retry', async () => {
  assert.equal((await createClient({ transport: answering(503, 429, 200) })('/')).status, 429);
});
