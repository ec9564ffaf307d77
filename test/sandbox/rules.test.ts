import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { namespaceRemedy } from '../../sandbox/bubblewrap/features.ts';
import { FolderLayers } from '../../sandbox/bubblewrap/folder-layers.ts';
import { isHostRule, matchRule, mayConnect } from '../../sandbox/egress/host-rules.ts';
import { readRegistrySettings } from '../../sandbox/egress/operator-settings.ts';
import { allowListed } from '../../sandbox/egress/policy.ts';
import { Registries } from '../../sandbox/egress/registries.ts';
import { secretsIn } from '../../sandbox/egress/secrets.ts';
import { newSandboxId, ownerHasDied } from '../../sandbox/owner.ts';
import { temporaryFolder, writeFiles } from '../support/folders.ts';

test('a host rule covers its own name and ports only', () => {
  const match = (host, port) => matchRule(['a.example', '*.b.example:8443'], { host, port });
  expect([match('a.example', 443), match('x.b.example', 8443)]).toEqual(['exact', 'wildcard']);
  expect([match('a.example', 22), match('xa.example', 443), match('xb.example', 8443)]).toEqual([null, null, null]);
  expect(isHostRule('*.com')).toBe(false);
});

test('only an exact name may be private, and no name may hide this machine', () => {
  expect(mayConnect('a.example', '10.0.0.1', 'exact')).toBe(true);
  expect(mayConnect('a.example', '10.0.0.1', 'wildcard')).toBe(false);
  expect(mayConnect('a.example', '::ffff:127.0.0.1', 'exact')).toBe(false);
  expect(mayConnect('a.example', 'fe80::1', 'exact')).toBe(false);
});

test('registry settings arrive without credentials', () => {
  const home = temporaryFolder();
  writeFiles(home, { '.npmrc': 'registry=https://me:hidden@a.example/\n//a.example/:_authToken=hidden\n' });
  const { env, files } = readRegistrySettings({ PIP_INDEX_URL: 'https://me:hidden@b.example/', OTHER: 'hidden' }, home);
  expect(env).toMatchObject({ npm_config_registry: 'https://a.example/', PIP_INDEX_URL: 'https://b.example/' });
  expect(JSON.stringify([env, files])).not.toContain('hidden');
});

test('registry settings pass over empty variables and a bundle that is a folder, and read continued lines', () => {
  const home = temporaryFolder();
  writeFiles(home, {
    '.config/pip/pip.conf':
      '[global]\n  index-url = https://a.example/\n  extra-index-url =\n    https://b.example/\n    https://c.example/\n',
  });
  expect(readRegistrySettings({ PIP_INDEX_URL: '', REQUESTS_CA_BUNDLE: home }, home).env).toMatchObject({
    PIP_INDEX_URL: 'https://a.example/',
    PIP_EXTRA_INDEX_URL: 'https://b.example/ https://c.example/',
  });
});

test("a mistake in Cargo's settings is named by its file, and not quoted", () => {
  const home = temporaryFolder();
  writeFiles(home, { '.cargo/config.toml': 'token = hidden\n' });
  expect(() => readRegistrySettings({}, home)).toThrow(/^\S+config.toml is not valid TOML\.\n[^=]*$/);
});

test.each([
  ['https://__token__:made-up-token@a.example/', ['__token__:made-up-token', 'made-up-token']],
  ['https://made-up-token:x@a.example/', ['made-up-token:x']],
  ['https://made-up-token@a.example/', ['made-up-token']],
  ['-----BEGIN PRIVATE KEY-----\nbWFkZS11cA==\n-----END PRIVATE KEY-----\n', ['bWFkZS11cA==']],
])('erases what is secret in %j, and no more', (credential, secrets) => {
  expect(secretsIn(credential)).toEqual(secrets);
});

test('a wildcard over a registry does not take away its right to be private', async () => {
  const registries = new Registries(temporaryFolder(), {}, async (_manager, onHost) => {
    onHost('npm.a.example:443');
    return true;
  });
  const match = (host) => allowListed(['*.a.example'], registries)({ host, port: 443 }, ['npm']);
  expect([await match('npm.a.example'), await match('x.a.example'), await match('b.example')]).toEqual([
    'exact',
    'wildcard',
    null,
  ]);
});

test('only the package manager in use is probed, and only once for a cache folder', async () => {
  const folder = temporaryFolder();
  const probed = [];
  const open = () =>
    new Registries(folder, {}, async ({ name: manager }, onHost) => {
      probed.push(manager);
      onHost(`${manager}.example:443`);
      return true;
    });
  expect(await open().includes('other.example:443', ['/usr/bin/npm'])).toBe(false);
  expect(await open().includes('npm.example:443', ['/usr/bin/npm'])).toBe(true);
  expect(probed).toEqual(['npm']);
});

test('a sandbox is an orphan once its process id belongs to another process', () => {
  const id = newSandboxId();
  expect(ownerHasDied(id)).toBe(false);
  expect(ownerHasDied(id.split('-').with(2, 'other').join('-'))).toBe(true);
});

test("recognises Ubuntu's restriction on user namespaces", () => {
  expect(namespaceRemedy((file) => (file.includes('apparmor') ? '1' : null))).toContain('apparmor_parser');
});

test('a layer of an earlier release or base system counts as missing, and pruning frees its files', async () => {
  const root = temporaryFolder();
  for (const folder of ['layers', 'slabs/a', 'slabs/b']) mkdirSync(`${root}/${folder}`, { recursive: true });
  writeFileSync(`${root}/layers/released`, '{"version":1,"slabs":["a"]}');
  writeFileSync(`${root}/layers/built`, '{"version":1,"system":"one","slabs":["b"]}');
  const found = (system) => Promise.all(['released', 'built'].map((name) => new FolderLayers(root, system).has(name)));
  expect([await found('one'), await found('two')]).toEqual([
    [false, true],
    [false, false],
  ]);
  await new FolderLayers(root, 'two').prune({ maxBytes: 0, maxAgeMs: -1000 });
  expect(readdirSync(`${root}/slabs`)).toEqual([]);
});
