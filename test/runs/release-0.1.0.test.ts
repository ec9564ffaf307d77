import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { renderRunPage } from '../../src/pages/run-page.ts';
import { keyOf } from '../../src/queue/connection.ts';
import { unpack } from '../../src/runs/bundles/archive.ts';
import { exportBundle } from '../../src/runs/bundles/export.ts';
import { importBundle, readBundle } from '../../src/runs/bundles/import.ts';
import { createFolderStore } from '../../src/runs/folder-store.ts';
import { newRunId } from '../../src/runs/run-id.ts';
import { recordFate } from '../../worker/jobs/life.ts';
import { startApp } from '../app/support/app.ts';
import { AS_OPERATOR, record, servePages } from '../pages/support.ts';
import { git, temporaryFolder } from '../support/folders.ts';
import { FINISHED, STARTED } from './events.ts';

// Release 0.1.0 wrote these, with a scripted model: a fix, its rerun, a run that gave up, and the fix's bundle.
const FIXTURES = path.join(import.meta.dirname, '../fixtures/release-0.1.0');
const RUNS = path.join(FIXTURES, 'runs');
const [fix, rerun, unfixed] = readdirSync(RUNS).sort();
const old = createFolderStore(RUNS);
const linesOf = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

async function exported(store, runId) {
  const { bytes, patchApplies } = await exportBundle(store, runId, await store.read(runId), []);
  return { bytes, patchApplies, patch: (await unpack(bytes, 2 ** 24)).get('patch.diff') };
}

function applies(patch) {
  const folder = temporaryFolder();
  writeFileSync(path.join(folder, 'patch.diff'), patch);
  return () => git(folder, 'apply', '--stat', 'patch.diff');
}

test.each([fix, rerun, unfixed])('the trace of %s opens with every field', async (runId) => {
  expect(await old.read(runId)).toMatchObject(linesOf(readFileSync(path.join(RUNS, runId, 'trace.jsonl'), 'utf8')));
});

test('its runs render, with the difference that a rerun made and a readable reason', async () => {
  expect(await renderRunPage(old, fix)).toMatch(
    /<h1>Keep the fraction when halving<.*>verified<.*halves an odd number/s,
  );
  expect(await renderRunPage(old, rerun)).toMatch(
    /Call the parameter amount.*since the earlier patch.*?-exports.half = \(n\) =&gt; n \/ 2/s,
  );
  const page = await renderRunPage(old, unfixed);
  expect(page).toMatch(/<h1>half_up rounds down<.*id="outcome".*?half_up &lt;n&gt; does not exist in __init__/s);
  expect(page).not.toContain('&amp;lt;');
});

test('its bundle imports whole, renders, and is known for one whose patch was masked', async () => {
  const file = path.join(FIXTURES, 'bundle.tar.gz');
  const store = createFolderStore(temporaryFolder());
  await importBundle(store, await readBundle(file));
  const files = await unpack(readFileSync(file), 2 ** 24);
  for (const runId of [fix, rerun]) {
    const [started, ...rest] = linesOf(files.get(`runs/${runId}/trace.jsonl`));
    expect(await store.read(runId)).toMatchObject([{ ...started, task: { ...started.task, trusted: false } }, ...rest]);
    expect(await renderRunPage(store, runId)).toContain('Ask [e-mail]');
  }
  expect((await exported(store, fix)).patchApplies).toBe(false);
});

test("a bundle's patch is exact, or says that it cannot be applied and is refused by git", async () => {
  const masked = await exported(old, fix);
  expect(masked).toMatchObject({
    patchApplies: false,
    patch: expect.stringMatching(/^# This patch cannot be applied/),
  });
  expect(applies(masked.patch)).toThrow();

  const store = createFolderStore(temporaryFolder());
  const patch = 'diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+new\n';
  const closed = { type: 'run.closed', kind: 'withheld', headline: 'Not pushed', text: '' };
  const bodies = [STARTED, { type: 'run.claimed' }, { ...FINISHED, result: { ...FINISHED.result, patch } }, closed];
  const { runId } = await record(store, bodies);
  const exact = await exported(store, runId);
  expect(exact).toMatchObject({ patchApplies: true, patch });
  const file = path.join(temporaryFolder(), 'bundle.tar.gz');
  writeFileSync(file, exact.bytes);
  expect((await readBundle(file)).runs[0].events.map(({ id }) => id)).toEqual(['e1', 'n1', 'e2', 'n2']);
});

test('its track record joins the totals, also where the trace has expired, and hears of a later merge', async () => {
  const app = await startApp({ worker: false, env: { AGENT_FIX_KEEP_DAYS: '99999' } });
  cpSync(RUNS, path.join(app.env.AGENT_FIX_DATA_DIR, 'runs'), { recursive: true });
  const repository = 'acme/halves';
  const published = [
    [fix, 2, 0.25],
    [rerun, 2, 0.25],
    [newRunId(new Date(0)), 9, 1],
  ];
  for (const [runId, number, dollars] of published) {
    const stored = JSON.stringify({ version: 1, repository, number, url: '', runId, dollars });
    await app.state.redis.hset(keyOf('track-record', 'runs'), runId, stored);
  }
  await app.state.redis.hset(keyOf('track-record', 'fates'), `${repository}#9`, 'closed');
  const url = await servePages(app);
  const get = async (page) => (await fetch(`${url}/${page}`, { headers: AS_OPERATOR })).text();
  const totals = async () =>
    [...(await get(`runs?repository=${repository}`)).matchAll(/<dd>(.*?)</g)].map(([, value]) => value);

  await expect.poll(totals, { timeout: 60_000 }).toEqual(['4', '2', '0', '1', '$1.50', '–']);
  await recordFate(app.context, { repository, repositoryId: 7 }, 2, 'merged');
  expect(await totals()).toEqual(['4', '2', '1', '1', '$1.50', '$1.50']);
  expect(await get(`runs/${fix}`)).toMatch(/#2 <span class="badge good">merged/);
});
