import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Redis } from 'ioredis';
import { startPrivateRedis } from '../../src/queue/private-redis.ts';

// Run on a small disk of its own: fills it under a private Redis, frees it once that is reported, and prints the report.
const folder = process.argv[2];
const filler = path.join(folder, 'filler');
const reports = [];
const server = await startPrivateRedis(folder, (fault) => {
  reports.push(fault);
  rmSync(filler, { force: true });
});
const redis = new Redis(server.url, { maxRetriesPerRequest: null }).on('error', () => undefined);
await redis.set('job', 'stored');
try {
  writeFileSync(filler, Buffer.alloc(8 * 2 ** 20));
} catch {
  await redis.set('large', 'x'.repeat(100_000));
}
console.log(JSON.stringify({ reports, job: await redis.get('job') }));
redis.disconnect();
await server.stop();
