import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { condaChannel } from '../../sandbox/egress/mirrors.ts';
import { readRegistrySettings } from '../../sandbox/egress/operator-settings.ts';
import { aptSources } from '../../sandbox/system/recipe.ts';
import { temporaryFolder } from '../support/folders.ts';
import { testDriver } from '../support/sandbox.ts';

function channelWith(condarc) {
  const home = temporaryFolder();
  writeFileSync(`${home}/.condarc`, condarc);
  return condaChannel({}, home);
}

test.each([
  ['', 'conda-forge'],
  ['channels: [defaults, conda-forge]', 'conda-forge'],
  ['\ufeffchannel_alias: https://user:made-up@a.example/conda/\r\n', 'https://a.example/conda/conda-forge'],
  ['channels:\n  - https://a.example/other\n  - https://a.example/conda-forge', 'https://a.example/conda-forge'],
  [
    'channel_alias: https://a.example\ncustom_channels: {conda-forge: https://b.example}',
    'https://b.example/conda-forge',
  ],
])('the .condarc %j names the channel %s', (condarc, channel) => {
  expect(channelWith(condarc)).toBe(channel);
});

test('a mistake in .condarc is named by its file, and not quoted', () => {
  expect(() => channelWith('channels: [made-up-token')).toThrow(/^(?!.*made-up-token).*\.condarc is not a valid/s);
});

test("an operator's empty list of Corepack keys is passed on, and none is made up", () => {
  const keysWith = (env) => readRegistrySettings(env, temporaryFolder()).env.COREPACK_INTEGRITY_KEYS;
  expect([keysWith({ COREPACK_INTEGRITY_KEYS: '' }), keysWith({})]).toEqual(['', undefined]);
});

test("without a known mirror, apt's own sources stay", () => {
  expect(aptSources({})).toBe('');
  expect(aptSources({ main: 'http://a.example/d' })).toMatch(/^deb http:\/\/a\.example\/d \w+ main$/);
});

test("a folder that the operator names is on a job's PATH, read-only, unless it holds the data folder", async () => {
  const tools = temporaryFolder();
  mkdirSync(`${tools}/bin`);
  writeFileSync(`${tools}/bin/own-tool`, '#!/bin/sh\ntouch "$0" 2>/dev/null || echo read-only', { mode: 0o755 });
  const sandbox = await (await testDriver({ AGENT_FIX_TOOLCHAIN_DIRS: tools })).start();
  const { output } = await sandbox.run({ argv: ['own-tool'], timeoutMs: 60_000 });
  await sandbox.close();
  expect(output).toBe('read-only\n');
  const exposing = { AGENT_FIX_TOOLCHAIN_DIRS: tools, AGENT_FIX_DATA_DIR: `${tools}/data` };
  await expect(testDriver(exposing)).rejects.toThrow('would show the sandbox');
});
