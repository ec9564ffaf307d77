import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { openModels } from '../../cli/settings/models.ts';
import { temporaryFolder } from '../support/folders.ts';
import { completion, startModelServer } from '../support/model-server.ts';

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** Tunnels to loopback alone, and notes each target with its login. */
async function startProxy() {
  const tunnels = [];
  const server = http.createServer().on('connect', ({ url, headers }, client) => {
    tunnels.push([url, headers['proxy-authorization']]);
    const target = net.connect(Number(url.split(':')[1]), '127.0.0.1');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    for (const socket of [client, target]) socket.on('error', () => {});
    client.pipe(target).pipe(client);
  });
  return { url: `http://me:p%40ss@${await listen(server)}`, tunnels };
}

async function startEmptyBucket() {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => path.join(temporaryFolder(), name));
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ');
  execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const server = https.createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, response) =>
    response.end('<ListBucketResult><Name>runs</Name></ListBucketResult>'),
  );
  return { host: await listen(server), cert };
}

test('a command reaches an HTTPS server through HTTPS_PROXY, unless NO_PROXY names it', async () => {
  const [proxy, bucket] = [await startProxy(), await startEmptyBucket()];
  const env = {
    AGENT_FIX_S3_URL: `https://${bucket.host}/runs`,
    AWS_ACCESS_KEY_ID: 'made-up',
    AWS_SECRET_ACCESS_KEY: 'made-up',
    NODE_EXTRA_CA_CERTS: bucket.cert,
    HTTPS_PROXY: proxy.url,
  };
  const listRuns = (more) =>
    promisify(execFile)(process.execPath, ['--import', 'tsx', 'cli/main.ts', 'runs', 'list'], {
      env: { ...env, ...more },
    });

  await listRuns({ NO_PROXY: 'example.com, 127.0.0.1' });
  expect(proxy.tunnels).toEqual([]);
  await listRuns({ NO_PROXY: 'example.com' });
  expect(proxy.tunnels).toEqual([[bucket.host, `Basic ${btoa('me:p@ss')}`]]);
});

test('a model on HTTPS is asked through the proxy, and one on plain HTTP directly', async () => {
  const proxy = await startProxy();
  const { baseUrl } = await startModelServer([completion({ content: 'Hello.' })]);
  const ask = (url, signal) =>
    openModels('m', { OPENAI_BASE_URL: url, HTTPS_PROXY: proxy.url }).main.complete({
      messages: [],
      tools: [],
      signal,
    });

  expect((await ask(baseUrl)).reply.text).toBe('Hello.');
  expect(proxy.tunnels).toEqual([]);

  const stop = new AbortController();
  const asking = ask(baseUrl.replace('http:', 'https:'), stop.signal).catch(() => {});
  await expect.poll(() => proxy.tunnels[0]?.[0], { timeout: 30_000 }).toBe(new URL(baseUrl).host);
  stop.abort();
  await asking;
});
