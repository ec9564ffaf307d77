// Runs a JavaScript action beside a cache service that has nothing and keeps nothing. Some actions fail without one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { constants } from 'node:os';

const service = http.createServer((request, response) => {
  const reserves = request.method === 'POST' && request.url?.endsWith('/caches');
  request.resume().on('end', () => response.writeHead(reserves ? 201 : 204).end(reserves ? '{"cacheId":1}' : ''));
});
await once(service.listen(0, '127.0.0.1'), 'listening');
const { port } = /** @type {import('node:net').AddressInfo} */ (service.address());

const action = spawn(process.execPath, process.argv.slice(2), {
  env: { ...process.env, NODE_USE_ENV_PROXY: '1', ACTIONS_CACHE_URL: `http://127.0.0.1:${port}/` },
  stdio: 'inherit',
});
const [code, signal] = await once(action, 'exit');
process.exit(code ?? 128 + constants.signals[/** @type {NodeJS.Signals} */ (signal)]);
