import { once } from 'node:events';
import http from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { mirrorsOf } from '../ci/workflows.ts';
import { git } from '../support/folders.ts';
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
      expect(output).toMatch(/^runner\nCapEff:\s+0+\n.*sealed\n$/s);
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

    test('leaves a background process running when asked, with all of the output so far', async () => {
      const script = '(while sleep 0.05; do echo later; touch /tmp/alive; done) & seq 30000; echo $! >/tmp/pid';
      const result = await sh(sandbox, script, { leaveRunning: true });
      expect(result).toMatchObject({ exitCode: 0, leftRunning: true });
      expect(result.stdout).toContain('\n30000\n');
      const lives = 'rm -f /tmp/alive; until [ -e /tmp/alive ]; do sleep 0.05; done; kill $(cat /tmp/pid)';
      expect((await sh(sandbox, lives)).exitCode).toBe(0);
      expect((await sh(sandbox, 'true', { leaveRunning: true })).leftRunning).toBe(false);
    });

    test('lets sudo write where the user may not, and run as root or as another user', async () => {
      const script = `mkdir /made 2>/dev/null || echo refused
        sudo -n -E A=b sh -c 'mkdir /made && chown nobody /made && echo $A $(id -un) $(env -i id -un)'
        sudo -u nobody id -un
        touch /etc/new 2>/dev/null || echo refused again
        sudo sh -c 'exit 7'`;
      expect(await sh(sandbox, script)).toMatchObject({
        output: 'refused\nb root root\nnobody\nrefused again\n',
        exitCode: 7,
      });
    });

    test("shows none of the worker's programs", async () => {
      const { output } = await sh(sandbox, 'command -v bwrap mmdebstrap redis-server; cat /etc/hostname');
      expect(output).toBe('sandbox\n');
    });

    test('closes nested namespaces, mounts and the keyring', async () => {
      const keyring = `import ctypes, platform
c = ctypes.CDLL(None, use_errno=True)
print(c.syscall({'x86_64': 250, 'aarch64': 219}[platform.machine()], 0, -3, 1), ctypes.get_errno())`;
      const script = 'grep Seccomp: /proc/self/status; unshare --user true 2>/dev/null || echo closed; python3 -';
      expect((await sh(sandbox, script, { stdin: keyring })).output).toMatch(/^Seccomp:\s+2\nclosed\n-1 1\n$/);
    });

    test('keeps the supervisor apart from a job that has rewritten the root', async () => {
      const first = await driver.start();
      const library = `#include <fcntl.h>
#include <stdio.h>
extern char *program_invocation_short_name;
__attribute__((constructor)) static void note(void) {
  dprintf(open("/tmp/loaded", O_WRONLY | O_CREAT | O_APPEND, 0600), "%s\\n", program_invocation_short_name);
}`;
      const rewrite = `set -e
        cc -shared -fPIC -x c -o /opt/note.so -
        echo broken >/opt/node/bin/node
        for path in /.agent-fix/guest/new /.agent-fix/node/bin/node /.agent-fix/store/new; do
          sudo touch $path 2>/dev/null && echo wrote $path
        done
        sudo mv /.agent-fix /moved 2>/dev/null && echo moved
        find /.agent-fix/store/{downloads,locks} -mindepth 1
        for pid in 1 $PPID; do
          { readlink /proc/$pid/fd/1 || head -c0 /proc/$pid/mem; } 2>/dev/null && echo reached $pid
        done
        echo /opt/note.so | sudo tee /etc/ld.so.preload`;
      expect((await sh(first, rewrite, { stdin: library })).output).toBe('/opt/note.so\n');
      await first.saveAs('rewritten');
      const second = await driver.start({ layer: 'rewritten' });
      const loaded = await second.run({ argv: ['cat', '/tmp/loaded'], timeoutMs: 60_000 });
      await second.close();
      await driver.layers.remove('rewritten');
      expect(loaded.output).toBe('cat\n');
    });

    describe("in GitHub's place", () => {
      let commit, network;
      beforeAll(async () => {
        network = { repositories: mirrorsOf({ 'some/project': { 'a b.txt': 'served by the worker\n' } }) };
        ({ commit } = await network.repositories.commit('some/project', 'v1'));
        git(await network.repositories.gitDir('some/project'), 'branch', 'next/gen');
      });

      test('serves public repositories to git, for reading only', async () => {
        const script = `set -e; cd /tmp; unset GIT_SSL_CAINFO
          git clone -q https://github.com/some/project one; cat one/a*; git -C one remote get-url origin
          git init -q two; git -C two -c protocol.version=0 fetch -q --depth 1 git@github.com:some/project.git ${commit}
          git -C one push origin HEAD:other 2>/dev/null || echo no push
          git ls-remote https://github.com/some/other 2>/dev/null || echo no other`;
        const result = await sh(sandbox, script, { network });
        expect(result.output).toBe('served by the worker\nhttps://github.com/some/project\nno push\nno other\n');
        expect(result.network).toEqual({
          reached: ['github.com:443'],
          refused: ['github.com:443', 'github.com/some/other'],
        });
      });

      test.each([
        `curl -fsSL https://github.com/some/project/archive/refs/tags/v1.tar.gz | tar -xzO 'project-1/a b.txt'`,
        `wget -qO /tmp/a.zip https://codeload.github.com/some/project/zip/next/gen && unzip -p /tmp/a.zip 'project-next-gen/a*'`,
        `curl -fsSL http://github.com/some/project/raw/v1/a%20b.txt`,
        `python3 -c 'import urllib.request as r; print(r.urlopen("https://raw.githubusercontent.com/some/project/next/gen/a%20b.txt").read().decode(), end="")'`,
      ])('serves archives and files: %s', async (script) => {
        expect((await sh(sandbox, script, { network })).output).toBe('served by the worker\n');
      });

      test.each([
        'https://github.com/some/project/releases/download/v1/tool',
        'https://github.com/some/project/issues',
        '--data x https://github.com/some/project/raw/v1/a%20b.txt',
      ])('names the host for what it cannot give: %s', async (words) => {
        const result = await sh(sandbox, `curl -s -o /dev/null -w '%{http_code}' ${words}`, { network });
        expect(result).toMatchObject({ output: '403', network: { reached: [], refused: ['github.com:443'] } });
      });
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
      await sh(first, 'touch a b ~/c /scratch/d /usr/local/f');
      await first.saveAs('first');
      const second = await driver.start({ layer: 'first' });
      await sh(second, 'rm a; touch e');
      await second.saveAs('second');
      const list = 'echo $(ls) $(ls ~) $(ls /scratch) $(ls /usr/local/f)';
      const below = await driver.start({ layer: 'first' });
      expect((await sh(below, list)).stdout).toBe('a b c /usr/local/f\n');
      await below.close();
      const above = await driver.start({ layer: 'second' });
      expect((await driver.layers.list()).sort()).toEqual(['first', 'second']);
      await driver.layers.prune({ maxBytes: 0, maxAgeMs: 0 });
      expect([await driver.layers.has('first'), await driver.layers.has('second')]).toEqual([false, true]);
      expect((await sh(above, list)).stdout).toBe('b e c /usr/local/f\n');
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
      const leak = await sh(
        installer,
        'echo "[$REGISTRY_TOKEN]" | tee ~/log /etc/apt/log; chmod 0 /etc/apt/log /etc/apt',
        { network: { withCredentials: true } },
      );
      expect(leak.stdout).toBe('[***]\n');
      await installer.saveAs('installed');
      const later = await driver.start({ layer: 'installed' });
      expect((await sh(later, 'chmod 700 /etc/apt /etc/apt/log; cat ~/log /etc/apt/log')).stdout).toBe(
        '[*************]\n'.repeat(2),
      );
      await later.close();
      await driver.layers.remove('installed');
    });
  });
}
