import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** A provider on loopback that at once runs the command which `commandFor` gives for a request, and submits. */
export async function startInstantModel(
  commandFor: (request: string) => string,
): Promise<{ baseUrl: string; stop(): void }> {
  const server = createServer(async (request, response) => {
    const command = commandFor(await text(request).catch(() => ''));
    const calls = [
      { id: 'fix', type: 'function', function: { name: 'shell', arguments: JSON.stringify({ command }) } },
      { id: 'end', type: 'function', function: { name: 'submit', arguments: '{}' } },
    ];
    const body = { choices: [{ message: { tool_calls: calls } }], usage: { prompt_tokens: 0, completion_tokens: 0 } };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    stop: () => server.close().closeAllConnections(),
  };
}
