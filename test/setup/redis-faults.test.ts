import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:tls';
import { promisify } from 'node:util';
import { Redis } from 'ioredis';
import { expect, test } from 'vitest';
import { connectRedis } from '../../src/queue/connection.ts';
import { describeRefusedWrites } from '../../src/queue/redis-faults.ts';
import { createLog } from '../../src/server/log.ts';
import { temporaryFolder } from '../support/folders.ts';
import { testRedis } from '../support/redis.ts';

test('a full disk that stops the private Redis is named, and nothing is lost', async () => {
  const folder = temporaryFolder();
  const smallDisk = ['--dev-bind', '/', '/', '--size', `${4 * 2 ** 20}`, '--tmpfs', folder];
  const script = [process.execPath, '--import', 'tsx', 'test/setup/fill-disk.ts', folder];
  const { stdout } = await promisify(execFile)('bwrap', [...smallDisk, ...script]);
  expect(JSON.parse(stdout)).toMatchObject({ job: 'stored', reports: { 0: expect.stringMatching(/disk .* is full/) } });
});

test('a server that takes no more writes says why', async () => {
  const redis = new Redis((await testRedis()).url);
  expect(describeRefusedWrites(await redis.info())).toBeNull();
  await redis.config('SET', 'maxmemory', '1');
  expect(describeRefusedWrites(await redis.info())).toContain('maxmemory');
  redis.disconnect();
});

test("rediss:// sends the server's name", async () => {
  const server = createServer({ SNICallback: (name) => server.emit('named', name) });
  await once(server.listen(0, 'localhost'), 'listening');
  const redis = connectRedis(`rediss://localhost:${server.address().port}`, createLog('silent'));
  expect(await once(server, 'named')).toEqual(['localhost']);
  redis.disconnect();
  server.close();
});
