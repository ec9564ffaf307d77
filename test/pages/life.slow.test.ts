import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { UsageError } from '../../src/domain/errors.ts';
import { newRunId } from '../../src/runs/run-id.ts';
import { recordLateEndings } from '../../worker/jobs/life.ts';
import { resultOf } from '../../worker/report/result.ts';
import { said, startApp, until } from '../app/support/app.ts';
import { FIX, untilAborted } from '../app/support/fake-pipeline.ts';
import { FINISHED, STARTED, TASK } from '../runs/events.ts';
import { BROWSER, launchBrowser, record, servePages, TOKEN } from './support.ts';

// A run's life through the real webhooks, queue and workers, read in Chromium. Only the pipeline is played.

const app = await startApp();
const { store } = app.context.services;
const url = await servePages(app);
app.context.settings.publicUrl = url;
const browser = BROWSER && (await launchBrowser());
const operator = await browser?.newContext({
  httpCredentials: { username: '', password: TOKEN },
  viewport: { width: 390, height: 700 },
});
await operator?.setExtraHTTPHeaders({ authorization: `Bearer ${TOKEN}` });
const page = await operator?.newPage();
if (!BROWSER) console.warn('Skipped the pages in a browser: Chromium is not installed.');

const text = (selector) => page.locator(selector).innerText();
const fact = (name) => page.locator(`dt:text-is("${name}") + dd`);
const linkIn = (thread) =>
  /\[Run page\]\((.+?)\)/.exec(said(thread).findLast((body) => body.includes('[Run page]')))[1];

/** With SCREENSHOTS set to a folder, each page is saved there as on a phone, and wide in dark mode. */
async function look(name) {
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
  const folder = process.env.SCREENSHOTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  await page.screenshot({ path: path.join(folder, `${name}-phone.png`), fullPage: true });
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.setViewportSize({ width: 1000, height: 500 });
  await page.screenshot({ path: path.join(folder, `${name}-dark.png`), fullPage: true });
  await page.emulateMedia({ colorScheme: 'light' });
  await page.setViewportSize({ width: 390, height: 700 });
}

async function expectEnding(name, address, result, words) {
  await page.goto(address);
  expect(await fact('Result').innerText()).toBe(result);
  expect(await text('#outcome')).toMatch(words);
  expect(await page.locator('main').getAttribute('data-live')).toBe('false');
  await look(name);
}

async function issueRun(options) {
  const repo = app.repository(options);
  const issue = await repo.labelledIssue();
  await app.settle();
  return { repo, issue };
}

/** An unfixed run in the report's real words. */
function unfixed(ending) {
  return async (input, services) => {
    const { usage, ...result } = await resultOf({ ...input, services }, ending);
    return result;
  };
}

describe.skipIf(!BROWSER)('in Chromium', () => {
  test('a run that waits for a retry says why, and ends as cancelled when it is stopped', async () => {
    const repo = app.repository({ script: () => Promise.reject(new Error('The sandbox died')) });
    const issue = await repo.labelledIssue();
    await until(async () => (await app.state.queues.repair.getDelayedCount()) === 1);
    await app.state.queues.repair.pause();
    await until(async () => (await app.state.queues.repair.getActiveCount()) === 0);
    await page.goto(linkIn(issue));
    expect(await fact('Result').innerText()).toBe('retrying');
    expect(await text('#outcome')).toMatch(/will be tried again[\s\S]*The sandbox died/);
    await look('retrying');
    await repo.comment(issue.number, '/agent-fix stop');
    await fact('Result').getByText('cancelled').waitFor();
    await app.state.queues.repair.resume();
    await expectEnding('cancelled', linkIn(issue), 'cancelled', /A maintainer stopped the run.*\/agent-fix rerun/);
  });

  test('a queued run has a page, and one whose worker was killed ends as cancelled when it is stopped', async () => {
    const { repair } = app.state.queues;
    await repair.pause();
    const repo = app.repository();
    const issue = await repo.labelledIssue();
    await until(async () => (await repair.getPrioritizedCount()) === 1);
    const [{ runId }] = await app.state.runs.listAll();
    await page.goto(`${url}/runs/${runId}`);
    expect([await fact('Result').innerText(), await text('h1')]).toEqual(['queued', 'sum subtracts']);
    await look('queued');
    // All that a killed worker leaves, once its job is back in the queue.
    await record(store, [{ type: 'run.claimed' }, STARTED, { type: 'stage.started', stage: 'setup' }], runId);
    await repo.comment(issue.number, '/agent-fix stop');
    await until(async () => (await app.state.runs.listAll()).length === 0);
    await repair.resume();
    await expectEnding('killed', linkIn(issue), 'cancelled', /A maintainer stopped the run/);
  });

  test('an ending that the store could not take reaches the page later', async () => {
    const { append } = store;
    store.append = (runId, event) =>
      event.type === 'run.closed' ? Promise.reject(new Error('Down')) : append(runId, event);
    const { issue } = await issueRun({ config: 'dryRun: maybe\n' });
    store.append = append;
    await recordLateEndings(app.context);
    await expectEnding('late', linkIn(issue), 'failed', /dryRun/);
  });

  test('a job that is given up ends as failed, with each try in its timeline', async () => {
    const { issue } = await issueRun({ script: () => Promise.reject(new Error('No space left on device')) });
    await expectEnding('given-up', linkIn(issue), 'failed', /No space left on device[\s\S]*\/agent-fix rerun/);
    expect(await text('.timeline')).toContain('Trying again after that fault (try 8)');
    expect(await text('.timeline')).not.toMatch(/worker stopped|Another worker/);
  });

  describe('a fix and three reruns', () => {
    const moves = [
      { dollars: 0.2, files: FIX },
      { dollars: 0.08, files: { 'sum.js': 'export const sum = (left, right) => left + right;\n' } },
      { dollars: 0.12, files: {} },
      { dollars: 0.2, gaveUp: true },
    ];
    let repo;
    let pull;

    async function script(input, services) {
      const { gaveUp, ...move } = moves[repo?.repairs.length - 1 || 0];
      if (!gaveUp) return move;
      const { trace, task } = input;
      await trace.append({ type: 'checkpoint.saved', patch: await trace.saveBlob(task.rerun.patch), toolState: {} });
      return { ...move, ...(await unfixed({ outcome: 'not_fixed', reason: 'The agent gave up.' })(input, services)) };
    }
    const pageOf = (index) => `${url}/runs/${repo.repairs[index].trace.runId}`;

    test('are counted whole, with the merge', async () => {
      ({ repo } = await issueRun({ script }));
      [pull] = repo.pullRequests;
      for (const guidance of ['Name the <parameters>.', 'Look again.', 'Make it faster.']) {
        await repo.comment(pull.number, `/agent-fix rerun ${guidance}`);
        await app.settle();
      }
      await repo.merge(pull.number);
      await app.settle();
      await page.goto(`${url}/runs?repository=${repo.name}`);
      expect(await page.locator('dd').allInnerTexts()).toEqual(['4', '1', '1', '0', '$0.60', '$0.60']);
      expect(await text('.pulls')).toMatch(/4 runs[\s\S]*merged\s+\$0\.60/);
      const charts = await page.getByRole('img').evaluateAll((all) => all.map((chart) => chart.ariaLabel));
      expect(charts).toEqual([expect.stringMatching(/^Merged.*0, 1$/), expect.stringMatching(/^Spent.*\$0\.60$/)]);
      expect(await text('#endings')).toMatch(/not fixed\s+1 run\s+The agent gave up/);
      await look('repository');
    });

    test('link to the issue and the pull request', async () => {
      await expectEnding('merged', pageOf(0), 'verified', /has since been merged[\s\S]*Opened #2/);
      expect(await fact('Issue').getByRole('link').getAttribute('href')).toBe(
        `${app.github.url}/${repo.name}/issues/1`,
      );
      expect(await fact('Pull request').getByRole('link').getAttribute('href')).toMatch(/\/pull\/2$/);
      expect(await fact('Pull request').innerText()).toBe('#2 merged');
    });

    test('show what was asked, the difference from the earlier patch, and the way to that run', async () => {
      await expectEnding('rerun', pageOf(1), 'verified', /#2/);
      expect(await text('#asked')).toContain('Name the <parameters>.');
      expect(await page.locator('main > .diff :is(.bad, .good)').allInnerTexts()).toEqual([
        '-export const sum = (a, b) => a + b;',
        '+export const sum = (left, right) => left + right;',
      ]);
      await page.locator('#earlier a').click();
      await page.waitForURL(pageOf(0));
    });

    test('call no unchanged rerun verified, and no pushed patch unproven', async () => {
      await expectEnding('unchanged', pageOf(2), 'unchanged', /Nothing changed/);
      await expectEnding('failed-rerun', pageOf(3), 'not fixed', /The agent gave up/);
      expect(await text('main')).toContain('left the earlier patch as it was');
      expect(await text('main')).not.toMatch(/unproven/i);
    });

    test('survive a damaged trace, whose own page says so', async () => {
      appendFileSync(
        path.join(app.env.AGENT_FIX_DATA_DIR, 'runs', repo.repairs[0].trace.runId, 'trace.jsonl'),
        'oops\n',
      );
      await page.goto(pageOf(0));
      expect(await text('main')).toMatch(/trace cannot be read[\s\S]*is not JSON/);
      await look('damaged');
      await page.goto(pageOf(1));
      expect([await fact('Result').innerText(), await text('#earlier')]).toEqual([
        'verified',
        expect.stringContaining('damaged'),
      ]);
      await page.goto(`${url}/runs?result=unreadable&repository=${repo.name}`);
      expect(await page.locator('#runs td:first-child').count()).toBe(1);
    });
  });

  test('a damaged trace does not stop its rerun', async () => {
    const { repo, issue } = await issueRun({ script: () => ({ outcome: 'not_fixed' }) });
    appendFileSync(path.join(app.env.AGENT_FIX_DATA_DIR, 'runs', repo.repairs[0].trace.runId, 'trace.jsonl'), 'oops\n');
    repo.script = undefined;
    await repo.comment(issue.number, '/agent-fix rerun');
    await app.settle();
    expect(repo.pullRequests).toHaveLength(1);
  });

  test('a failed install shows its output', async () => {
    const output = '$ npm ci\nThe licence file is missing: put it in vendor/\nSee the log above\nexit 1';
    const script = unfixed({ outcome: 'setup_failed', reason: '`npm ci` exited with status 1 (exit 1).', output });
    const { issue } = await issueRun({ script });
    await expectEnding(
      'setup-failed',
      linkIn(issue),
      'setup failed',
      /The licence file is missing: put it in vendor\//,
    );
  });

  test('an unfixed run gives its reason as text, under the title of its problem', async () => {
    const reason = 'The agent gave up: List<int> is not set in __init__ & @nobody knows *why*.';
    const { repo, issue } = await issueRun({ script: unfixed({ outcome: 'not_fixed', reason }) });
    await expectEnding('not-fixed', linkIn(issue), 'not fixed', reason);
    expect(await text('h1')).toBe('sum subtracts');
    await page.goto(`${url}/runs?repository=${repo.name}&result=not_fixed`);
    expect(await text('#runs .reason')).toBe(reason);
  });

  test('a dry run, and a pull request that GitHub refuses, are not shown as verified', async () => {
    const dry = await issueRun({ config: 'dryRun: true\n' });
    await expectEnding('dry-run', linkIn(dry.issue), 'not published', /dry run/);
    expect(await fact('Issue').getByRole('link').count()).toBe(1);
    const patch = await operator.request.get(
      new URL(await page.getByText('Download', { exact: true }).getAttribute('href'), page.url()).href,
    );
    expect(await patch.text()).toContain(`+${FIX['sum.js']}`);

    app.github.fail(/POST .*\/pulls$/, { status: 403 });
    const { issue } = await issueRun();
    await expectEnding('refused-pull', linkIn(issue), 'failed', /GitHub answered 403 to POST \S+\/pulls/);
    expect(await fact('Pull request').count()).toBe(0);
  });

  test("a verify check's details lead to its proof", async () => {
    const repo = app.repository({ verdictOf: () => 'refused' });
    await repo.push({ branch: 'work', files: FIX });
    const pull = await repo.openPullRequest({ head: 'work' });
    await repo.comment(pull.number, '/agent-fix verify');
    await app.settle();
    await expectEnding('verify', repo.state.checkRuns[0].detailsUrl, 'refused', /refused/i);
    expect(await text('main')).toMatch(/\+export const sum[\s\S]*Proof\s+refused\s+The proof says refused/);
  });

  test('a broken agent-fix.yml leaves a row in the list', async () => {
    const { repo, issue } = await issueRun({ config: 'dryRun: maybe\n' });
    await page.goto(`${url}/runs?number=${issue.number}&repository=${repo.name}`);
    expect(await text('#runs')).toMatch(/sum subtracts[\s\S]*agent-fix\.yml[\s\S]*failed/);
    await expectEnding('broken-config', linkIn(issue), 'failed', /dryRun/);
  });

  test('one failed run among 300 is found by a word, and by its repository and result', async () => {
    const time = (index) => new Date(Date.now() - 86_400_000 + index * 1000);
    await Promise.all(
      Array.from({ length: 300 }, (_, index) => {
        const task = {
          ...TASK,
          repository: `many/r${index % 3}`,
          issue: index === 7 ? 'The kettle leaks' : `Bug ${index}`,
        };
        const result = { ...FINISHED.result, outcome: index === 7 ? 'setup_failed' : 'flaky' };
        return record(
          store,
          [
            { ...STARTED, task },
            { ...FINISHED, result },
          ],
          newRunId(time(index)),
        );
      }),
    );
    await page.goto(`${url}/runs`);
    await page.locator('main[data-live="false"]').waitFor();
    await look('list');
    const find = async () => {
      await Promise.all([page.waitForNavigation(), page.getByRole('button', { name: 'Find' }).click()]);
      return page.locator('#runs a').allInnerTexts();
    };
    await page.getByLabel('Search').fill('KETTLE');
    expect(await find()).toEqual(['The kettle leaks']);
    await page.getByLabel('Search').fill('');
    await page.getByLabel('Repository').selectOption('many/r1');
    await page.getByLabel('Result').selectOption('setup failed');
    expect(await find()).toEqual(['The kettle leaks']);

    await page.getByLabel('Result').selectOption('flaky');
    const seen = await find();
    while (await page.getByText('Older runs').count()) {
      await Promise.all([page.waitForNavigation(), page.getByText('Older runs').click()]);
      seen.push(...(await page.locator('#runs a').allInnerTexts()));
    }
    expect([seen.length, new Set(seen).size]).toEqual([99, 99]);
    const unknown = await page.goto(`${url}/runs?repository=many/typo`);
    expect([unknown.status(), await text('h1')]).toEqual([404, 'No such repository']);
  });

  test('a watched run shows progress and outages, and keeps the scroll, the focus and a running clock', async () => {
    const repo = app.repository({ script: untilAborted });
    const issue = await repo.labelledIssue();
    await until(() => repo.repairs[0]?.trace.events.length > 1);
    const { trace } = repo.repairs[0];
    await trace.append({ type: 'tool.called', callId: 'c', tool: 'shell', input: { command: 'ls' } });
    await trace.append({
      type: 'tool.returned',
      callId: 'c',
      tool: 'shell',
      output: 'a.js\n'.repeat(200),
      failed: false,
      durationMs: 5,
    });
    await page.goto(linkIn(issue));
    await page.locator('summary').click();
    await page.locator('details pre').evaluate((output) => output.scrollTo(0, 300));
    await page.evaluate('scrollTo(0, 200)');
    const place = () =>
      page.evaluate(
        `[document.activeElement.tagName, document.querySelector('details pre').scrollTop, document.querySelector('details').open, scrollY >= 200]`,
      );

    const time = await fact('Time').innerText();
    await expect.poll(() => fact('Time').innerText(), { timeout: 60_000 }).not.toBe(time);
    trace.progress('Installing: npm ci');
    await page.locator('#outcome [aria-current]').getByText('Installing: npm ci').waitFor();
    expect(await place()).toEqual(['SUMMARY', 300, true, true]);
    await look('running');

    await operator.setOffline(true);
    await page.locator('#outage').waitFor();
    await operator.setOffline(false);
    await repo.comment(issue.number, '/agent-fix stop');
    await fact('Result').getByText('cancelled').waitFor();
    await page.locator('#outage').waitFor({ state: 'hidden' });
    expect((await place()).slice(0, 3)).toEqual(['SUMMARY', 300, true]);
  });

  test("a reviewer signs in with GitHub and arrives at the private repository's run", async () => {
    const { issue } = await issueRun({ script: () => Promise.reject(new UsageError('No model.', 'Set one.')) });
    const reviewer = await browser.newPage();
    await reviewer.goto(linkIn(issue));
    await reviewer.getByRole('link', { name: 'Sign in with GitHub' }).click();
    await reviewer.getByRole('heading', { name: 'sum subtracts' }).waitFor();
    expect(reviewer.url()).toBe(linkIn(issue));
  });
});
