import { once } from 'node:events';
import http from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { DOCKER_SETTINGS, testDriver } from '../support/sandbox.ts';

if (!DOCKER_SETTINGS) console.warn('Skipped the Docker driver: AGENT_FIX_TEST_DOCKER_HOST names no engine.');

const sh = (sandbox, script, options) => sandbox.run({ argv: ['bash', '-c', script], timeoutMs: 120_000, ...options });

for (const [name, settings] of Object.entries({ bubblewrap: {}, docker: DOCKER_SETTINGS })) {
  describe.skipIf(!settings)(`the ${name} driver`, () => {
    const server = http.createServer((_request, response) => response.end('served'));
    let driver, sandbox, allowed;
    const get = (host, flags = '') => `curl -sS --noproxy '' ${flags} http://${host}/`;

    beforeAll(async () => {
      await once(server.listen(0, '127.0.0.1'), 'listening');
      allowed = `127.0.0.1:${server.address().port}`;
      driver = await testDriver({
        ...settings,
        AGENT_FIX_ALLOWED_HOSTS: allowed,
        AGENT_FIX_SANDBOX_MEMORY_MB: '200',
        AGENT_FIX_SANDBOX_PROCESSES: '40',
        AGENT_FIX_REGISTRY_CREDENTIALS: 'REGISTRY_TOKEN',
        REGISTRY_TOKEN: 'made-up-token',
      });
      sandbox = await driver.start();
    });
    afterAll(async () => {
      server.close();
      await sandbox?.close();
    });

    test('runs a command with input, and reports its streams and status', async () => {
      const result = await sh(sandbox, 'cat; echo " in $PWD"; echo oops >/dev/stderr; exit 3', { stdin: 'hello' });
      expect(result).toMatchObject({ exitCode: 3, stdout: 'hello in /workspace\n', killedBy: null });
      expect(result.output).toContain('oops');
      expect((await sandbox.run({ argv: ['no-such-program'], timeoutMs: 60_000 })).exitCode).toBe(127);
    });

    test("has no privilege and none of the worker's variables", async () => {
      const { output } = await sh(sandbox, 'id -un; grep CapEff /proc/self/status; env; test -w /usr || echo sealed');
      expect(output).toMatch(/^sandbox\nCapEff:\s+0+\n.*sealed\n$/s);
      expect(output).not.toMatch(/AGENT_FIX|REGISTRY_TOKEN|NO_COLOR/);
    });

    test('keeps both ends of long output, and all of it in a file', async () => {
      const result = await sh(sandbox, 'seq 500000', { maxOutputBytes: 200, outputFile: '/scratch/all' });
      expect(result.output).toMatch(/^1\n2\n.*bytes cut.*500000\n$/s);
      expect(Buffer.byteLength(result.output)).toBeLessThanOrEqual(200);
      expect(String(await sandbox.readFile('/scratch/all')).split('\n')).toHaveLength(500_001);
    });

    test('kills what a command left running, even in a new session', async () => {
      await sh(sandbox, 'env -i setsid sleep 600 & echo $! >/tmp/pid; sleep 0.2');
      await expect
        .poll(async () => (await sh(sandbox, 'kill -0 $(cat /tmp/pid)')).exitCode, { timeout: 30_000 })
        .toBe(1);
    });

    test.each([
      ['time', 'sleep 600', 200],
      ['memory', `python3 -c 'import time; b = b"x" * 300_000_000; time.sleep(600)'`, 120_000],
      ['processes', 'for i in $(seq 60); do sleep 600 & done; wait', 120_000],
    ])('ends a command at the limit on %s', async (killedBy, script, timeoutMs) => {
      expect(await sh(sandbox, script, { timeoutMs })).toMatchObject({ exitCode: 137, killedBy });
    });

    test('rejects with the reason of an abort', async () => {
      await expect(sh(sandbox, 'sleep 600', { signal: AbortSignal.timeout(100) })).rejects.toHaveProperty(
        'name',
        'TimeoutError',
      );
    });

    test('reads and writes only regular files within the limit', async () => {
      await sandbox.writeFile('deep/file', Buffer.alloc(3_000_000, 'a'));
      expect(await sandbox.readFile('deep/file')).toHaveLength(3_000_000);
      expect(await sandbox.readFile('missing')).toBeNull();
      await expect(sandbox.readFile('deep/file', 10)).rejects.toThrow('larger than');
      await sh(sandbox, 'mkfifo pipe');
      await expect(sandbox.readFile('pipe')).rejects.toThrow('not a regular file');
    });

    test('connects to a long-lived process', async () => {
      const script = 'net.createServer((c) => c.pipe(c)).listen(4000, "127.0.0.1", () => console.log("up"))';
      const service = await sandbox.spawn({ argv: [sandbox.nodePath, '-e', script] });
      await once(service.stdout, 'data');
      expect(String(await (await sandbox.connect(4000)).end('echo').toArray())).toBe('echo');
      service.kill();
      expect(await service.exited).toBe(137);
    });

    test('stacks layers, leaves them unchanged, and prunes only those not in use', async () => {
      const first = await driver.start();
      await sh(first, 'touch a b ~/c /scratch/d');
      await first.saveAs('first');
      const second = await driver.start({ layer: 'first' });
      await sh(second, 'rm a; touch e');
      await second.saveAs('second');
      const list = 'echo $(ls) $(ls ~) $(ls /scratch)';
      const below = await driver.start({ layer: 'first' });
      expect((await sh(below, list)).stdout).toBe('a b c\n');
      await below.close();
      const above = await driver.start({ layer: 'second' });
      await driver.layers.prune({ maxBytes: 0, maxAgeMs: 0 });
      expect([await driver.layers.has('first'), await driver.layers.has('second')]).toEqual([false, true]);
      expect((await sh(above, list)).stdout).toBe('b e c\n');
      expect(await driver.removeOrphans()).toBe(0);
      await above.close();
      await driver.layers.remove('second');
      await expect(driver.start({ layer: 'second' })).rejects.toThrow('no sandbox layer');
    });

    test('reaches allowed hosts through the proxy, and names a refused port', async () => {
      const script = `${get(allowed)}; ${get(allowed, '--proxytunnel')}; ${get('127.0.0.1:1')}`;
      const result = await sh(sandbox, script, { network: {} });
      expect(result.output).toMatch(/^servedservedagent-fix refused 127.0.0.1:1/);
      expect(result.network).toEqual({ reached: [allowed], refused: ['127.0.0.1:1'] });
    });

    test("gives a command without network neither a route nor another command's proxy", async () => {
      const holder = await sandbox.spawn({ argv: ['sh', '-c', 'echo $http_proxy; sleep 600'], network: {} });
      const proxy = String(await once(holder.stdout, 'data')).trim();
      const result = await sh(sandbox, `${get(allowed)} || ${get(allowed, `--proxy ${proxy}`)} || echo closed`);
      holder.kill();
      expect(result.stdout).toBe('closed\n');
    });

    test('passes credentials only when asked, and keeps them out of output and layers', async () => {
      const installer = await driver.start();
      expect((await sh(installer, 'echo "[$REGISTRY_TOKEN]"', { network: {} })).stdout).toBe('[]\n');
      const leak = await sh(installer, 'echo "[$REGISTRY_TOKEN]" | tee ~/log', { network: { withCredentials: true } });
      expect(leak.stdout).toBe('[***]\n');
      await installer.saveAs('installed');
      const later = await driver.start({ layer: 'installed' });
      expect((await sh(later, 'cat ~/log')).stdout).toBe('[*************]\n');
      await later.close();
      await driver.layers.remove('installed');
    });
  });
}
