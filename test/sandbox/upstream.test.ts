import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { networkInterfaces } from 'node:os';
import tls from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { EgressProxy } from '../../sandbox/egress/proxy.ts';

const hasIpv6 = Object.values(networkInterfaces()).some((list) => list.some(({ address }) => address === '::1'));

async function listen(server, host) {
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => server.close());
  return server.address().port;
}

/** Asks for a tunnel through the operator's proxy at `url`, and returns all that comes back. */
async function tunnelThrough(url) {
  const proxy = new EgressProxy(async () => 'exact', { url: new URL(url), bypass: [] });
  onTestFinished(() => proxy.close());
  const port = await listen(
    net.createServer((socket) => proxy.serve(socket, [])),
    '127.0.0.1',
  );
  const client = net.connect(port, '127.0.0.1');
  client.write('CONNECT a.example:443 HTTP/1.1\r\nHost: a.example:443\r\n\r\n');
  return (await client.toArray()).join('');
}

/** Forwards nothing. */
function upstreamProxy(requests = []) {
  return http.createServer().on('connect', (request, socket) => {
    requests.push([request.url, request.headers['proxy-authorization']]);
    socket.end('HTTP/1.1 200 OK\r\n\r\n');
  });
}

test("tunnels through the operator's proxy with its login", async () => {
  const requests = [];
  const port = await listen(upstreamProxy(requests), '127.0.0.1');
  expect(await tunnelThrough(`http://me:p%40ss@127.0.0.1:${port}`)).toMatch(/^HTTP\/1.1 200/);
  expect(requests).toEqual([['a.example:443', `Basic ${btoa('me:p@ss')}`]]);
});

test.skipIf(!hasIpv6)('reaches a proxy at an IPv6 address', async () => {
  expect(await tunnelThrough(`http://[::1]:${await listen(upstreamProxy(), '::1')}`)).toMatch(/^HTTP\/1.1 200/);
});

test('tells a proxy behind TLS which name it wants', async () => {
  const names = [];
  const server = tls.createServer({
    SNICallback(name, done) {
      names.push(name);
      done(new Error('no certificate'));
    },
  });
  expect(await tunnelThrough(`https://localhost:${await listen(server, 'localhost')}`)).toMatch(/^HTTP\/1.1 502/);
  expect(names).toEqual(['localhost']);
});
