import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { NO_USAGE } from '../../src/domain/usage.ts';
import { markdown } from '../../src/pages/markdown.ts';
import { renderRunPage } from '../../src/pages/run-page.ts';
import { createFolderStore } from '../../src/runs/folder-store.ts';
import { newRunId } from '../../src/runs/run-id.ts';
import { openTrace } from '../../src/runs/trace.ts';
import { FINISHED, STARTED, TASK } from '../runs/events.ts';
import { temporaryFolder } from '../support/folders.ts';
import { BROWSER, launchBrowser } from './support.ts';

const MARKUP = `"><img src=x><script>document.title='ran'</script>${'w'.repeat(120)}`;
const PATCH = `diff --git a/a.js b/a.js\n--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n--- old\n+${MARKUP}\n`;
const store = createFolderStore(temporaryFolder());
let runId;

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
  const trace = await record([{ ...STARTED, task: { ...TASK, webUrl: 'javascript:void 0', issue: MARKUP } }]);
  const patch = await trace.saveBlob(PATCH);
  const tests = [{ name: MARKUP, target: true, before: 'failed', after: 'passed' }];
  const proof = {
    verdict: 'verified',
    reasons: [MARKUP],
    baseCommit: TASK.commit,
    tree: 't',
    runs: [{ phase: 'canary', command: 'npm test', exitCode: 1, durationMs: 1, output: MARKUP }],
    changedBehaviour: [{ input: 'half(-1)', before: '-1', after: '-0.5' }],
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

test("a rerun shows the earlier run's blamed step", async () => {
  const cause = { eventId: 'e3', explanation: 'Too hasty.', evidence: [], correction: '' };
  const rerun = await record([
    { ...STARTED, task: { ...TASK, rerun: { runId } } },
    { type: 'diagnosis.finished', diagnosis: { findings: [], cause } },
    { type: 'attempt.started', mode: 'plain', branchedFrom: { runId, eventId: 'e2' } },
  ]);
  const page = await renderRunPage(store, rerun.runId);
  expect(page).toContain('<li id="earlier-e3" class="blamed">');
});

test("a report's Markdown brings no markup of its own, and no link but to the web", () => {
  const report = `${MARKUP}\n\n<details><summary><img src=x></summary>\n\n![a](https://a.example) [b](javascript:1) [c](/runs) <b onclick=1>`;
  const { text } = markdown(report, { webUrl: 'javascript:1' });
  expect(new Set(text.match(/<[^/][^>]*>/g))).toEqual(new Set(['<div class="prose">', '<p>', '<a>']));
});

test('a run that nobody will close is unfinished once its time limit has passed', async () => {
  const id = newRunId();
  await store.append(id, { id: 'e1', parentId: null, time: '2020-01-01T00:00:00.000Z', ...STARTED });
  expect(await renderRunPage(store, id)).toContain('The run never finished');
});

if (!BROWSER) console.warn('Skipped the pages in a browser: Chromium is not installed.');

describe.skipIf(!BROWSER)('in Chromium', () => {
  let page;
  beforeAll(async () => {
    const file = path.join(temporaryFolder(), 'run.html');
    writeFileSync(file, await renderRunPage(store, runId));
    page = await (await launchBrowser()).newPage({ colorScheme: 'dark' });
    await page.goto(`file://${file}`);
  });

  test('a run shows its diff, proof, debugger stop and blamed step, with branches side by side', async () => {
    expect(await page.locator('main > .diff .bad').innerText()).toBe('--- old');
    expect(await page.locator('td').allInnerTexts()).toEqual([MARKUP, 'failed', 'passed', 'half(-1)', '-1', '-0.5']);
    expect(await page.locator('#fold-proof-0 summary').textContent()).toMatch(
      /wrong expected value.*Failed, as it should/,
    );
    expect(await page.getByText('share = 3333').isVisible()).toBe(true);
    expect(await page.locator('.blamed').getAttribute('id')).toBe('e3');
    const [left, right] = await Promise.all(
      (await page.locator('.branches > section').all()).map((one) => one.boundingBox()),
    );
    expect([right.y, right.x > left.x]).toEqual([left.y, true]);
  });

  test('the saved file keeps repository text as text, fits a phone and follows dark mode', async () => {
    await page.setViewportSize({ width: 360, height: 700 });
    expect(await page.locator('h1').innerText()).toBe(MARKUP);
    expect(await page.locator('img, script, a:not([href^="#"])').count()).toBe(0);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(20, 22, 24)');
  });
});
