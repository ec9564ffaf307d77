import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { AwsClient } from 'aws4fetch';
import { vi } from 'vitest';

export const hasSeaweed = spawnSync('weed', ['version']).status === 0;
const KEYS = { accessKeyId: 'test-key', secretAccessKey: 'test-secret', region: 'us-east-1' };

async function freePorts(names) {
  const servers = names.map(() => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = Object.fromEntries(names.map((name, index) => [name, servers[index].address().port]));
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** A real S3 server on loopback that checks signatures and reports to nobody. */
export async function startSeaweed(folder) {
  const ports = await freePorts(
    ['master', 'volume', 'filer', 's3'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]),
  );
  const credentials = [{ accessKey: KEYS.accessKeyId, secretKey: KEYS.secretAccessKey }];
  const identities = [{ name: 'test', credentials, actions: ['Admin', 'Read', 'Write', 'List'] }];
  writeFileSync(path.join(folder, 's3.json'), JSON.stringify({ identities }));
  const flags = {
    ...ports,
    dir: folder,
    ip: '127.0.0.1',
    'ip.bind': '127.0.0.1',
    'master.telemetry': false,
    'master.peers': 'none',
    'master.volumeSizeLimitMB': 16,
    'volume.max': 100,
    'volume.minFreeSpace': 0,
    'filer.localSocket': path.join(folder, 'filer.sock'),
    s3: true,
    's3.config': path.join(folder, 's3.json'),
    's3.localSocket': path.join(folder, 's3.sock'),
    's3.port.iceberg': 0,
  };
  const args = Object.entries(flags).map(([name, value]) => `-${name}=${value}`);
  const weed = spawn('weed', [`-logdir=${folder}`, 'server', ...args], { cwd: folder, stdio: 'ignore' });
  const closed = once(weed, 'close');
  const client = new AwsClient({ ...KEYS, service: 's3', retries: 0 });
  let buckets = 0;

  return {
    async createBucket() {
      const url = `http://127.0.0.1:${ports['s3.port']}/bucket-${++buckets}`;
      await vi.waitUntil(
        () =>
          client.fetch(url, { method: 'PUT' }).then(
            (reply) => reply.ok,
            () => false,
          ),
        { timeout: 90_000, interval: 200 },
      );
      return { ...KEYS, url };
    },
    async stop() {
      weed.kill('SIGKILL');
      await closed;
    },
  };
}
