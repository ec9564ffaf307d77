import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Redis } from 'ioredis';
import { afterEach, expect, test, vi } from 'vitest';
import { findPrivateRedis, startPrivateRedis } from '../../src/queue/private-redis.ts';
import { temporaryFolder } from '../support/folders.ts';

afterEach(() => vi.unstubAllEnvs());

async function ask(url, ...command) {
  const client = new Redis(url).on('error', () => undefined);
  return client.call(...command).finally(() => client.disconnect());
}

async function serverId(url) {
  return Number(/process_id:(\d+)/.exec(await ask(url, 'INFO', 'server'))[1]);
}

test('a write that was acknowledged survives a kill of the server, which comes back by itself', async () => {
  const redis = await startPrivateRedis(temporaryFolder());
  await ask(redis.url, 'SET', 'job', 'stored');
  const first = await serverId(redis.url);
  process.kill(first, 'SIGKILL');
  expect(await ask(redis.url, 'GET', 'job')).toBe('stored');
  expect(await serverId(redis.url)).not.toBe(first);
  await redis.stop();
});

test('it has no port, and only its user can enter its folder', async () => {
  const data = temporaryFolder();
  const redis = await startPrivateRedis(data);
  expect(await ask(redis.url, 'INFO', 'server')).toContain('tcp_port:0\r');
  expect(statSync(path.join(data, 'redis')).mode & 0o777).toBe(0o700);
  await redis.stop();
});

test.each(['x'.repeat(150), 'what? #1 100%'])('it works in a folder whose path no socket can have', async (name) => {
  const data = path.join(temporaryFolder(), name);
  const redis = await startPrivateRedis(data);
  expect(await ask(await findPrivateRedis(data), 'PING')).toBe('PONG');
  await redis.stop();
  expect(await findPrivateRedis(data)).toBeNull();
});

test('two that start together share one server, and the last to leave stops it', async () => {
  const data = temporaryFolder();
  const [first, second] = await Promise.all([startPrivateRedis(data), startPrivateRedis(data)]);
  const shared = await serverId(first.url);
  await first.stop();
  expect(await serverId(second.url)).toBe(shared);
  await second.stop();
  expect(await findPrivateRedis(data)).toBeNull();
});

test('a server left by a killed parent is adopted, and then stopped', async () => {
  const data = temporaryFolder();
  const script = `import('./dist/src/queue/private-redis.js').then((m) => m.startPrivateRedis(process.argv[1])).then(() => console.log())`;
  const parent = spawn(process.execPath, ['-e', script, data]);
  await once(parent.stdout, 'data');
  parent.kill('SIGKILL');
  await once(parent, 'exit');
  const orphan = await serverId(await findPrivateRedis(data));
  const redis = await startPrivateRedis(data);
  expect(await serverId(redis.url)).toBe(orphan);
  await redis.stop();
  expect(await findPrivateRedis(data)).toBeNull();
});

test('a damaged append-only file is reported in the words of Redis', async () => {
  const data = temporaryFolder();
  await (await startPrivateRedis(data)).stop();
  const files = readdirSync(path.join(data, 'redis'), { recursive: true }).filter((name) => name.endsWith('.aof'));
  writeFileSync(path.join(data, 'redis', files[0]), 'not a command\r\n');
  await expect(startPrivateRedis(data)).rejects.toThrow(/did not start[\s\S]*append only file/);
});

test('a missing redis-server is named with its remedy', async () => {
  vi.stubEnv('PATH', temporaryFolder());
  await expect(startPrivateRedis(temporaryFolder())).rejects.toThrow(/not installed[\s\S]*REDIS_URL/);
});
