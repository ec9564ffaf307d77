import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { NoSuchPackageError } from '../../sandbox/errors.ts';
import { temporaryFolder } from '../support/folders.ts';
import { allowPackageInstalls } from '../support/loopback-only.ts';
import { DOCKER_SETTINGS, testDriver } from '../support/sandbox.ts';

allowPackageInstalls();

const sh = (sandbox, script) => sandbox.run({ argv: ['bash', '-ec', script], network: {}, timeoutMs: 200_000 });

for (const [name, settings] of Object.entries({ bubblewrap: {}, docker: DOCKER_SETTINGS })) {
  describe.skipIf(!settings)(`installs under ${name}`, () => {
    let driver, sandbox;

    beforeAll(async () => {
      driver = await testDriver(settings);
      sandbox = await driver.start();
    });
    afterAll(() => sandbox?.close());

    test('apt-get installs, without an update, a service that has its own user', async () => {
      const script = `sudo apt-get install redis-server >/dev/null
        sudo service redis-server start
        for _ in $(seq 100); do redis-cli ping && break; sleep 0.2; done`;
      const result = await sh(sandbox, script);
      expect(result.output).toMatch(/PONG\n$/);
      expect(result.network.refused).toEqual([]);
    });

    test('corepack, pnpm and npm install for the whole machine', async () => {
      const script = `corepack enable; corepack install -g pnpm@9.15.9; pnpm add -g semver@7.6.3; npm i -g which@4.0.0
        echo $(pnpm --version) $(semver -i 1.0.0) $(node-which sh)`;
      expect((await sh(sandbox, script)).output).toMatch(/\n9\.15\.9 1\.0\.1 \/usr\/bin\/sh\n$/);
    });

    test('a package arrives while a command runs, and a job changes only its own copy', async () => {
      const request = { specs: ['ripgrep 14.*'], withoutDependencies: true };
      const first = await driver.start();
      const waiting = sh(
        first,
        'until [ -s /tmp/prefix ]; do sleep 0.1; done; echo changed >"$(cat /tmp/prefix)/bin/rg"',
      );
      const provided = await first.provide(request);
      await first.writeFile('/tmp/prefix', provided.prefix);
      expect((await waiting).exitCode).toBe(0);
      expect(Object.keys(provided.versions)).toEqual(['ripgrep']);
      await first.saveAs('changed');

      const later = await driver.start({ layer: 'changed' });
      expect(await later.provide(request)).toEqual(provided);
      expect(String(await later.readFile(`${provided.prefix}/bin/rg`))).toBe('changed\n');
      await later.close();
      await driver.layers.remove('changed');

      const fetched = [];
      await sandbox.provide({ ...request, onProgress: (line) => fetched.push(line) });
      expect(String(await sandbox.readFile(`${provided.prefix}/bin/rg`))).toContain('ripgrep');
      expect(fetched).toEqual([]);
    });

    test('a date hides later versions, and a version that never was is a typed error', async () => {
      const asOf = new Date('2023-01-01');
      const { versions, prefix } = await sandbox.provide({ specs: ['jq'], asOf });
      expect(versions.jq).toBe('1.6');
      expect((await sh(sandbox, `${prefix}/bin/jq --version`)).output).toBe('jq-1.6\n');
      const known = await sandbox.packageVersions('jq');
      expect(known.filter(({ publishedAt }) => publishedAt < asOf).at(-1).version).toBe('1.6');
      await expect(sandbox.provide({ specs: ['jq 99.*'], asOf })).rejects.toThrow(NoSuchPackageError);
    });

    test.each(['other-channel::jq', 'http://127.0.0.1:1/jq-1-0.conda', 'jq[channel=other]', ''])(
      'the spec %j cannot choose where the store fetches from',
      async (spec) => {
        await expect(sandbox.provide({ specs: [spec] })).rejects.toThrow('by its name and versions alone');
      },
    );
  });
}

test('a mirror that is out of reach is named with its setting, and leaves no base system behind', async () => {
  const settings = { AGENT_FIX_CACHE_DIR: temporaryFolder(), AGENT_FIX_DEBIAN_MIRROR: 'http://127.0.0.1:1/debian' };
  await expect(testDriver(settings)).rejects.toThrow(/could not be built.*127\.0\.0\.1.*AGENT_FIX_DEBIAN_MIRROR/s);
  expect(readdirSync(`${settings.AGENT_FIX_CACHE_DIR}/system`)).toEqual([]);
});
