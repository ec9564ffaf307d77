import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { NO_USAGE } from '../../src/domain/usage.ts';
import { createPagesHandler } from '../../src/pages/handler.ts';
import { renderRunPage } from '../../src/pages/run-page.ts';
import { createFolderStore } from '../../src/runs/folder-store.ts';
import { newRunId } from '../../src/runs/run-id.ts';
import { openTrace } from '../../src/runs/trace.ts';
import { createLog } from '../../src/server/log.ts';
import { startServer } from '../../src/server/server.ts';
import { FINISHED, STARTED, TASK } from '../runs/events.ts';
import { temporaryFolder } from '../support/folders.ts';

const BROWSER = ['/usr/bin/chromium', '/usr/bin/google-chrome'].find((file) => existsSync(file));
const TOKEN = 'the-operators-token';
const MARKUP = `"><img src=x><script>document.title='ran'</script>${'w'.repeat(120)}`;
const PATCH = `diff --git a/a.js b/a.js\n--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n--- old\n+${MARKUP}\n`;
const folder = temporaryFolder();
const store = createFolderStore(folder);
const pulls = ['merged', 'merged', 'closed', 'opened'].map((fate, number) => ({
  repository: 'acme/widgets',
  number,
  url: '',
  fate,
  runIds: [],
  dollars: 1.5,
}));
let server;
let runId;

function serve(operatorToken) {
  const handlers = [createPagesHandler({ store, operatorToken, trackRecord: { list: async () => pulls } })];
  return startServer({ host: '127.0.0.1', port: 0, handlers, log: createLog('silent') });
}

function call(tool, input, output) {
  return [
    { type: 'tool.called', callId: 'c', tool, input },
    { type: 'tool.returned', callId: 'c', tool, output, failed: false, durationMs: 5 },
  ];
}

async function record(bodies, id = newRunId()) {
  const trace = await openTrace(store, id);
  await trace.saveBlob(PATCH);
  for (const body of bodies) await trace.append(body);
  return trace;
}

beforeAll(async () => {
  server = await serve(TOKEN);
  const trace = await record([{ ...STARTED, task: { ...TASK, webUrl: 'javascript:void 0', issue: MARKUP } }]);
  const patch = await trace.saveBlob(PATCH);
  const tests = [{ name: MARKUP, target: true, before: 'failed', after: 'passed' }];
  const proof = {
    verdict: 'verified',
    reasons: [MARKUP],
    baseCommit: TASK.commit,
    tree: 't',
    runs: [],
    tests,
    notChecked: [],
  };
  const cause = { eventId: 'e4', explanation: MARKUP, evidence: [], correction: 'Look at the caller.' };
  ({ runId } = await record(
    [
      { type: 'attempt.started', mode: 'plain' },
      ...call('edit', { path: MARKUP }, MARKUP),
      { type: 'attempt.finished', ending: 'gave_up', reason: MARKUP },
      { type: 'diagnosis.finished', diagnosis: { findings: [], cause } },
      { type: 'attempt.started', mode: 'plain', branchedFrom: { runId: trace.runId, eventId: 'e2' } },
      {
        type: 'model.replied',
        purpose: 'agent',
        model: 'm',
        reply: { text: MARKUP, calls: [] },
        usage: { ...NO_USAGE, dollars: 0.42 },
        durationMs: 1,
      },
      ...call('debug', { action: 'run' }, 'Stopped at a.js:1\nshare = 3333'),
      { type: 'proof.finished', proof, patch },
      { type: 'attempt.finished', ending: 'proven', reason: '' },
      { ...FINISHED, result: { ...FINISHED.result, outcome: 'fixed', verdict: 'verified', tree: 't', patch: PATCH } },
    ],
    trace.runId,
  ));
});
afterAll(() => server.close());

test("a run needs only its link, and the list needs the operator's token", async () => {
  const status = async (url, token) =>
    (await fetch(url, { headers: token && { authorization: `Bearer ${token}` } })).status;
  expect(await status(`${server.url}/runs/${runId}`)).toBe(200);
  expect(await status(`${server.url}/runs/${newRunId()}`)).toBe(404);
  expect(await status(`${server.url}/runs`)).toBe(401);
  expect(await status(`${server.url}/runs?repository=acme/widgets`, 'wrong')).toBe(401);
  expect(await status(`${server.url}/runs`, TOKEN)).toBe(200);
  const closed = await serve(undefined);
  expect(await status(`${closed.url}/runs`, 'undefined')).toBe(403);
  await closed.close();
});

test("a rerun shows the earlier run's blamed step, and does not give away that run's link", async () => {
  const cause = { eventId: 'e3', explanation: 'Too hasty.', evidence: [], correction: '' };
  const rerun = await record([
    { ...STARTED, task: { ...TASK, rerun: { runId } } },
    { type: 'diagnosis.finished', diagnosis: { findings: [], cause } },
    { type: 'attempt.started', mode: 'plain', branchedFrom: { runId, eventId: 'e2' } },
  ]);
  const page = await renderRunPage(store, rerun.runId);
  expect(page).toContain('<li id="earlier-e3" class="blamed">');
  expect(page).not.toContain(runId);
});

if (!BROWSER) console.warn('Skipped the pages in a browser: Chromium is not installed.');

describe.skipIf(!BROWSER)('in Chromium', () => {
  let browser;
  beforeAll(async () => {
    const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
    browser = await chromium.launch({ executablePath: BROWSER, args });
  });
  afterAll(() => browser?.close());

  async function open(url, options) {
    const page = await browser.newPage(options);
    await page.goto(url);
    return page;
  }

  test('a run shows its diff, proof, debugger stop and blamed step, with branches side by side', async () => {
    const page = await open(`${server.url}/runs/${runId}`);
    expect(await page.locator('main > .diff .bad').innerText()).toBe('--- old');
    expect(await page.locator('td').allInnerTexts()).toEqual([MARKUP, 'failed', 'passed']);
    expect(await page.getByText('share = 3333').isVisible()).toBe(true);
    expect(await page.locator('.blamed').getAttribute('id')).toBe('e3');
    const [left, right] = await Promise.all(
      (await page.locator('.branches > section').all()).map((one) => one.boundingBox()),
    );
    expect([right.y, right.x > left.x]).toEqual([left.y, true]);
  });

  test('the saved file keeps repository text as text, fits a phone and follows dark mode', async () => {
    const file = path.join(temporaryFolder(), 'run.html');
    writeFileSync(file, await renderRunPage(store, runId));
    const page = await open(`file://${file}`, { viewport: { width: 360, height: 700 }, colorScheme: 'dark' });
    expect(await page.locator('h1').innerText()).toBe(MARKUP);
    expect(await page.locator('img, script, a:not([href^="#"])').count()).toBe(0);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(20, 22, 24)');
  });

  test('a live page follows the run and keeps open what the reader opened', async () => {
    const trace = await record([STARTED, ...call('shell', { command: 'ls' }, 'a.js')]);
    const page = await open(`${server.url}/runs/${trace.runId}`);
    await page.locator('summary').click();
    await trace.append(FINISHED);
    await page.getByText('not fixed').waitFor();
    expect(await page.getByText('a.js').isVisible()).toBe(true);
  });

  test('the list gives outcomes and cost despite a damaged trace, and leads to the track record', async () => {
    const damaged = await record([STARTED]);
    writeFileSync(path.join(folder, damaged.runId, 'trace.jsonl'), 'damaged\n');
    const page = await open(server.url, { httpCredentials: { username: '', password: TOKEN } });
    expect(await page.locator('tr', { hasText: 'verified' }).innerText()).toContain('$0.42');
    expect(await page.getByText('unreadable').count()).toBe(1);
    const [request] = await Promise.all([
      page.waitForRequest(/repository/),
      page.getByRole('link', { name: 'acme/widgets' }).click(),
    ]);
    expect((await request.allHeaders()).referer).toBeUndefined();
    await page.getByText('All runs').waitFor();
    expect(await page.locator('dd').allInnerTexts()).toEqual(['4', '2', '1', '$6.00', '$3.00']);
  });
});
