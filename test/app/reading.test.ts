import { createPrivateKey, generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { normalizePrivateKey, readCredentials } from '../../cli/settings/credentials.ts';
import { parseStored, repairJobSchema } from '../../src/domain/job.ts';
import { newBody, revisedBody } from '../../src/github/pull-body.ts';
import { MAX_USER_TEXT, visibleText } from '../../src/github/user-text.ts';
import { readCheckRun, readStatus, readWorkflowRun } from '../../src/webhooks/ci-events.ts';
import { parseCommand } from '../../src/webhooks/command.ts';
import { readComment, readLabel, readReview, readReviewComment } from '../../src/webhooks/people-events.ts';

const SEEDED = { seed: 1, numRuns: 200 };

describe('a command', () => {
  test.each([
    ['/agent-fix', { name: 'start', guidance: '' }],
    ['/agent-fix look at the parser', { name: 'start', guidance: 'look at the parser' }],
    ['Thanks!\r\n/Agent-Fix Rerun be brief\r\nand kind', { name: 'rerun', guidance: 'be brief\nand kind' }],
    ['/agent-fix stop.', { name: 'stop', guidance: '' }],
    ['/agent-fix sotp', { name: 'help', guidance: '' }],
    ['> /agent-fix rerun', null],
    ['Try `/agent-fix rerun`', null],
    ['```\n~~~\n/agent-fix rerun\n```', null],
    ['    /agent-fix rerun', null],
    ['<!--\n/agent-fix\n-->', null],
    ['/agent-fixes', null],
  ])('%j', (body, command) => expect(parseCommand(body)).toEqual(command));

  test('is never found in a quotation', () => {
    const lines = fc.array(fc.oneof(fc.string(), fc.constantFrom('/agent-fix', '/agent-fix rerun', '```')));
    const quoted = lines.map((each) => each.map((line) => `> ${line}`).join('\n'));
    fc.assert(
      fc.property(quoted, (body) => parseCommand(body) === null),
      SEEDED,
    );
  });
});

describe('the payload alone rules out', () => {
  const person = { login: 'maintainer', type: 'User' };
  const bot = { login: 'echo[bot]', type: 'Bot' };
  const label = { sender: person, issue: { number: 1 }, label: { name: 'agent-fix' } };
  const comment = { sender: person, issue: { number: 1 }, comment: { body: '/agent-fix' } };
  const review = {
    sender: person,
    pull_request: { number: 1, head: { ref: 'agent-fix/issue-1' } },
    review: { state: 'changes_requested' },
  };
  const run = { id: 1, conclusion: 'failure', head_branch: 'main', head_sha: 'a', head_repository: { id: 1 } };
  const readRun = (fields) => readWorkflowRun({ repository: { id: 1 }, workflow_run: fields });
  const check = { name: 'build', conclusion: 'failure', head_sha: 'a' };
  const readCheck = (fields) => readCheckRun({ check_run: fields });
  const status = { state: 'error', sha: 'a', context: 'ci' };

  test.each([
    ["a bot's label", readLabel, label, { sender: bot }],
    ['another label', readLabel, label, { label: { name: 'bug' } }],
    ['no label', readLabel, label, { label: undefined }],
    ["a bot's comment", readComment, comment, { sender: bot }],
    ['plain talk', readComment, comment, { comment: { body: 'Thanks' } }],
    ['an approval', readReview, review, { review: { state: 'approved', body: null } }],
    ["a review of a person's work", readReview, review, { pull_request: { number: 1, head: { ref: 'topic' } } }],
    ["a bot's review comment", readReviewComment, { ...comment, pull_request: { number: 1 } }, { sender: bot }],
    ['a skipped run', readRun, run, { conclusion: 'skipped' }],
    ['a run that awaits approval', readRun, run, { conclusion: 'action_required' }],
    ["a fork's run", readRun, run, { head_repository: { id: 2 } }],
    ['a run on no branch', readRun, run, { head_branch: null }],
    ["a merge queue's run", readRun, run, { head_branch: 'gh-readonly-queue/main/pr-1' }],
    ["one of GitHub's own runs", readRun, run, { event: 'dynamic' }],
    ["an Actions job's check run", readCheck, check, { app: { slug: 'github-actions' } }],
    ['our own check run', readCheck, check, { name: 'agent-fix' }],
    ['a pending status', readStatus, status, { state: 'pending' }],
  ])('%s', (_, read, payload, change) => {
    expect(read(payload)).not.toBeNull();
    expect(read({ ...payload, ...change })).toBeNull();
  });
});

test("people's text loses what the page hides, keeps its code, and has a limit", () => {
  const code = '```html\n<!-- kept -->\n```';
  expect(visibleText(`a<!-- hidden\n-->b\u{e0041}\u202e \`<!-- c -->\`\n${code}`)).toBe(`ab \`<!-- c -->\`\n${code}`);
  expect(visibleText('a<!-- `hidden` behind code -->b')).toBe('ab');
  expect(visibleText('a <!-- shown <!-- too\n<!-- hidden')).toBe('a <!-- shown <!-- too');
  expect(visibleText('x'.repeat(1_000_000)).length).toBeLessThanOrEqual(MAX_USER_TEXT);
});

test('a new report changes nothing around our block, whatever the reports hold', () => {
  const report = fc.oneof(fc.string(), fc.constant(newBody('quoted', null)));
  const property = fc.property(fc.string(), fc.string(), report, report, (above, below, first, second) => {
    expect(revisedBody(above + newBody(first, null) + below, second)).toBe(above + newBody(second, null) + below);
  });
  fc.assert(property, SEEDED);
  expect(revisedBody('All mine', 'Report')).toBe(`All mine\n\n${newBody('Report', null)}`);
  expect(newBody('x'.repeat(100_000), 'y'.repeat(100_000)).length).toBeLessThan(65_536);
});

test('a job from a newer release is left for a newer worker', () => {
  expect(() => parseStored(repairJobSchema, { version: 2 })).toThrow('Upgrade the worker');
});

describe('a private key', () => {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const pem = privateKey.export({ type: 'pkcs1', format: 'pem' });

  test.each([
    ['with CRLF and a byte-order mark', `\ufeff${pem.replaceAll('\n', '\r\n')}`],
    ['with escaped newlines, in quotes', JSON.stringify(pem)],
    ['on one line', pem.replaceAll('\n', ' ')],
    ['as base64', Buffer.from(pem).toString('base64')],
    ['as PKCS #8', privateKey.export({ type: 'pkcs8', format: 'pem' })],
  ])('is taken %s', (_, pasted) => {
    expect(createPrivateKey(normalizePrivateKey(pasted, 'PRIVATE_KEY')).equals(privateKey)).toBe(true);
  });

  test.each([
    [{ APP_ID: '1', PRIVATE_KEY: pem.slice(0, 500) }, 'PRIVATE_KEY does not hold a private key'],
    [{ APP_ID: '1', PRIVATE_KEY_PATH: 'no-such-key.pem' }, 'PRIVATE_KEY_PATH cannot be read'],
    [{ APP_ID: '1' }, 'no private key'],
    [{ PRIVATE_KEY: pem }, 'APP_ID is not'],
  ])('that is wrong or lacks its App is named (%#)', (env, message) => {
    expect(() => readCredentials(env)).toThrow(message);
  });
});
