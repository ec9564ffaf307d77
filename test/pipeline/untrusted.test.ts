import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { TRACE_VERSION } from '../../src/domain/events.ts';
import { exportBundle } from '../../src/runs/bundles/export.ts';
import { readBundle } from '../../src/runs/bundles/import.ts';
import { createFolderStore } from '../../src/runs/folder-store.ts';
import { newRunId } from '../../src/runs/run-id.ts';
import { openTrace } from '../../src/runs/trace.ts';
import { prose } from '../../worker/report/parts.ts';
import { temporaryFolder } from '../support/folders.ts';

const KEY = `sk-${'a1'.repeat(12)}`;
const TASK = { repository: 'o/r', commit: 'a'.repeat(40), trusted: true, check: { kind: 'detect' }, requested: true };

async function bundleOf(changes) {
  const folder = temporaryFolder();
  const store = createFolderStore(folder);
  const trace = await openTrace(store, newRunId());
  await trace.append({ type: 'run.started', version: TRACE_VERSION, task: { ...TASK, ...changes }, model: null });
  const file = path.join(folder, 'run.tar.gz');
  const { bytes } = await exportBundle(store, trace.runId, trace.events, []);
  writeFileSync(file, bytes);
  return { file, content: gunzipSync(bytes).toString() };
}

test("a bundle's task is not trusted, whatever it says of itself", async () => {
  const { runs } = await readBundle((await bundleOf({})).file);
  expect(runs[0].events[0].task).toEqual({ ...TASK, trusted: false });
});

test.each(['commit', 'goodCommit'])('a bundle whose %s is not a commit id is refused', async (field) => {
  await expect(readBundle((await bundleOf({ [field]: '--all' })).file)).rejects.toThrow('no commit id');
});

test('a key after a colour code or a written-out line break does not reach a bundle', async () => {
  const { content } = await bundleOf({ issue: `\u001b[32m${KEY} and printf 'one\\n${KEY}'` });
  expect(content).not.toContain(KEY);
  expect(content).toContain("printf 'one");
});

test('prose masks an address whole, and its masks open no link', () => {
  expect(prose('Ask dev@example.com')).toBe('Ask \\[e-mail\\]');
  expect(prose(`${KEY}(//example.com)`)).toBe('\\[key\\](//example.com)');
});
