import iconv from 'iconv-lite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createEditTool } from '../../worker/agent/tools/edit.ts';
import { testDriver } from '../support/sandbox.ts';

let sandbox;
beforeAll(async () => {
  sandbox = await (await testDriver()).start();
});
afterAll(() => sandbox.close());

async function edit(bytes, old, text) {
  await sandbox.writeFile('/workspace/file', bytes);
  const result = await createEditTool(sandbox).run({ path: 'file', old, new: text });
  return { ...result, bytes: await sandbox.readFile('/workspace/file') };
}

test.each([
  ['shift_jis', '# coding: shift_jis\n# 温度\nunit = "C"\n'],
  ['latin1', '#!/usr/bin/python\n# -*- coding: latin-1 -*-\nunit = "C"\n'],
  ['cp437', '<?xml version="1.0" encoding="IBM437"?>\n<a b="é" unit="C"/>\n'],
  ['utf-8', '\uFEFF// é\nunit = "C"\n'],
])('writes new characters in %s where the file is known to be in it', async (encoding, text) => {
  const { bytes } = await edit(iconv.encode(text, encoding), '"C"', '"°C"');
  expect(bytes).toEqual(iconv.encode(text.replace('"C"', '"°C"'), encoding));
});

test.each([
  ['declares no encoding', iconv.encode('// Температура\nunit = "C"\n', 'koi8-r')],
  ['declares no encoding', Buffer.concat([Buffer.from('// 25 °C\nunit = "C"\n'), Buffer.of(0xe9)])],
  ['cannot hold', Buffer.from('# coding: ascii\nunit = "C"\n')],
])('refuses, and changes nothing, where the file %s', async (cause, before) => {
  expect(await edit(before, '"C"', '"°C"')).toMatchObject({
    failed: true,
    output: expect.stringContaining(cause),
    bytes: before,
  });
});

test('keeps the bytes of an unknown encoding, also those that the edit repeats', async () => {
  const { bytes } = await edit(iconv.encode('// é\nname = "café"\n', 'cp850'), 'name = "caf\x82"', 'title = "caf\x82"');
  expect(bytes).toEqual(iconv.encode('// é\ntitle = "café"\n', 'cp850'));
});
