import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createClient } from '../src/client.js';
import { bearer } from '../src/plugins.js';

test("one client's token stays its own", async () => {
  const transport = async (request) => ({ status: 200, sent: request.headers });
  await createClient({ plugins: [bearer('t')], transport })('/');
  assert.equal((await createClient({ transport })('/')).sent.authorization, undefined);
});
