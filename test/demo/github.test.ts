import { execFile } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { createAppAuth } from '@octokit/auth-app';
import { Octokit } from '@octokit/rest';
import { createNodeMiddleware, Webhooks } from '@octokit/webhooks';
import Ajv from 'ajv/dist/2020.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startGitHub } from '../../demo/github/index.ts';
import { commitFiles, git, temporaryFolder } from '../support/folders.ts';
import { faultsOf } from '../support/github-openapi.ts';

const log = { debug() {}, info() {}, warn() {}, error() {} };
const OUTSIDE_REST = / \/(graphql|downloads|login|settings|organizations|user-attachments|\{owner\})(\/|$)/;
let github;
let receiver;
let owners = 0;

beforeAll(async () => {
  github = await startGitHub();
  receiver = createServer(createNodeMiddleware(new Webhooks({ secret: github.app.webhookSecret }), { path: '/' }));
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  github.app.webhookUrl = `http://127.0.0.1:${receiver.address().port}/`;
});
afterAll(async () => {
  await github.stop();
  receiver.close();
});

function setUp(options) {
  const at = { owner: `owner${++owners}`, repo: 'widgets' };
  const repository = github.createRepository(`${at.owner}/widgets`, { files: { 'a.txt': 'a\n' }, ...options });
  return { at, repository, octokit: new Octokit({ baseUrl: github.apiUrl, auth: github.tokenFor(repository), log }) };
}

function asApp(privateKey = github.app.privateKey) {
  return new Octokit({
    baseUrl: github.apiUrl,
    authStrategy: createAppAuth,
    auth: { appId: github.app.id, privateKey },
    log,
  });
}

function remoteGit(...args) {
  return promisify(execFile)('git', ['-c', 'credential.helper=', ...args], {
    env: { ...process.env, GIT_TERMINAL_PROMPT: '0' },
  });
}

test("every webhook is signed, and valid by GitHub's published schemas", async () => {
  const { at, repository, octokit } = setUp();
  await repository.openIssue({ title: 'Broken', labels: ['agent-fix'] });
  const { data: comment } = await octokit.issues.createComment({ ...at, issue_number: 1, body: 'Working' });
  await octokit.issues.updateComment({ ...at, comment_id: comment.id, body: 'Done' });
  await repository.deleteComment(comment.id);
  await repository.unlabel(1, 'agent-fix');
  await repository.edit(1, { body: 'More' });
  const sha = await repository.push({ branch: 'fix', files: { 'a.txt': 'b\n' } });
  await octokit.pulls.create({ ...at, title: 'Fix', body: 'Fixes #1', head: 'fix', base: 'main' });
  await repository.comment(2, 'Thanks');
  await repository.push({ branch: 'fix', files: { 'b.txt': '' } });
  await repository.review(2, { state: 'changes_requested', comments: [{ path: 'a.txt', line: 1, body: 'Why?' }] });
  await repository.runWorkflow({ pullRequest: 2, jobs: [{ name: 'test' }] });
  await repository.addStatus({ sha, context: 'ci', state: 'failure' });
  await octokit.checks.create({
    ...at,
    name: 'fix',
    head_sha: sha,
    actions: [{ label: 'Stop', description: '', identifier: 'stop' }],
  });
  await repository.pressButton(repository.state.checkRuns.at(-1), 'stop');
  await repository.pressButton(repository.state.checkRuns.at(-1), null);
  await repository.merge(2);
  await repository.deleteBranch('fix');
  await github.uninstall(`${at.owner}/widgets`);
  await github.uninstall(at.owner);
  await github.install(`${at.owner}/widgets`);
  github.createRepository(`${at.owner}/more`);
  await github.install(`${at.owner}/more`);

  const { components } = JSON.parse(
    readFileSync(
      createRequire(import.meta.url).resolve('@octokit/openapi-webhooks/generated/api.github.com.json'),
      'utf8',
    ),
  );
  const ajv = new Ajv({
    strict: false,
    validateFormats: false,
    validateSchema: false,
    inlineRefs: false,
    code: { optimize: false },
  });
  ajv.addSchema({ components }, 'github');
  const faults = github.deliveries.flatMap(({ event, payload, statusCode }) => {
    const name = ['webhook', event, payload.action].filter(Boolean).join('-').replaceAll('_', '-');
    const valid = ajv.validate(`github#/components/schemas/${name}`, JSON.parse(JSON.stringify(payload)));
    return valid && statusCode === 200 ? [] : [`${name} (${statusCode}): ${ajv.errorsText()}`];
  });
  expect(faults).toEqual([]);
  expect(new Set(github.deliveries.map(({ event }) => event)).size).toBe(github.app.events.length + 2);
});

test('tokens need a valid JWT, keep to their permissions and repositories, and expire', async () => {
  const [{ at, repository }, other] = [setUp(), setUp()];
  const request = { installation_id: repository.state.installation.id, permissions: { contents: 'read' } };
  const stranger = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
    type: 'pkcs8',
    format: 'pem',
  });
  await expect(asApp(stranger).apps.createInstallationAccessToken(request)).rejects.toMatchObject({ status: 401 });
  const { data } = await asApp().apps.createInstallationAccessToken(request);
  const octokit = new Octokit({ baseUrl: github.apiUrl, auth: data.token, log });
  expect((await octokit.repos.getContent({ ...at, path: 'a.txt', mediaType: { format: 'raw' } })).data).toBe('a\n');
  await expect(octokit.git.createBlob({ ...at, content: '' })).rejects.toMatchObject({ status: 403 });
  await expect(octokit.repos.get(other.at)).rejects.toMatchObject({ status: 404 });
  github.advanceClock(61 * 60_000);
  await expect(octokit.repos.get(at)).rejects.toThrow('Bad credentials');
});

test("git needs a token, serves a fork's pull refs, and refuses a push that changes a workflow", async () => {
  const { repository } = setUp();
  const head = await repository.fork('visitor').push({ branch: 'idea', files: { 'b.txt': '' } });
  const base = await repository.push({ files: { 'c.txt': '' } });
  await repository.openPullRequest({ head: 'visitor:idea' });
  const folder = temporaryFolder();
  await expect(remoteGit('clone', repository.cloneUrl, folder)).rejects.toThrow(/Username/);
  await remoteGit(
    'clone',
    repository.cloneUrl.replace('//', `//x-access-token:${github.tokenFor(repository)}@`),
    folder,
  );
  await remoteGit('-C', folder, 'fetch', 'origin', 'refs/pull/1/merge');
  expect(git(folder, 'log', '-1', '--format=%P', 'FETCH_HEAD').trim()).toBe(`${base} ${head}`);
  const pushed = commitFiles(folder, { 'd.txt': '' });
  await remoteGit('-C', folder, 'push', 'origin', 'HEAD:refs/heads/topic');
  expect(github.deliveries.at(-1).payload).toMatchObject({ after: pushed, sender: { type: 'Bot' } });
  commitFiles(folder, { '.github/workflows/ci.yml': '' });
  await expect(remoteGit('-C', folder, 'push', 'origin', 'HEAD:topic')).rejects.toThrow(
    /without `workflows` permission/,
  );
});

test("the Git Data API makes real, signed commits, and pull requests get GitHub's refusals", async () => {
  const { at, repository, octokit } = setUp({ allowsDrafts: false, rules: [{ type: 'required_signatures' }] });
  const parent = repository.head();
  const { data: tree } = await octokit.git.createTree({
    ...at,
    base_tree: parent,
    tree: [{ path: 'bin/é', mode: '100755', content: 'x' }],
  });
  const commit = async (extra) =>
    (await octokit.git.createCommit({ ...at, message: 'Fix', tree: tree.sha, parents: [parent], ...extra })).data.sha;
  const point = (sha) => octokit.git.updateRef({ ...at, ref: 'heads/fix', sha });
  const open = (extra) => octokit.pulls.create({ ...at, title: 'Fix', head: 'fix', base: 'main', ...extra });
  await octokit.git.createRef({ ...at, ref: 'refs/heads/fix', sha: parent });
  await expect(open()).rejects.toThrow('No commits between main and fix');
  await expect(point(await commit({ author: { name: 'a', email: 'a@example.com' } }))).rejects.toThrow(
    'verified signatures',
  );
  await point(await commit());
  expect([repository.readFile('fix', 'bin/é'), repository.readFile('fix', 'a.txt')]).toEqual(['x', 'a\n']);
  await expect(point(parent)).rejects.toThrow('not a fast forward');
  await expect(open({ draft: true })).rejects.toThrow('Draft pull requests are not supported');
  await expect(open({ body: 'x'.repeat(65_537) })).rejects.toThrow('body is too long');
  await open();
  await expect(open()).rejects.toThrow('A pull request already exists');
});

test('lists come in pages, and logs by redirect', async () => {
  const { at, repository, octokit } = setUp();
  const run = await repository.runWorkflow({
    jobs: ['first', null, 'third'].map((text) => ({ name: 'test', log: text })),
  });
  const jobs = await octokit.paginate(octokit.actions.listJobsForWorkflowRun, { ...at, run_id: run.id, per_page: 2 });
  expect(github.requests.at(-1).query.page).toBe('2');
  expect((await octokit.actions.downloadJobLogsForWorkflowRun({ ...at, job_id: jobs[2].id })).data).toBe('third');
  await expect(octokit.actions.downloadJobLogsForWorkflowRun({ ...at, job_id: jobs[1].id })).rejects.toMatchObject({
    status: 410,
  });
});

test('a fault strikes the nth request, before or after it takes effect', async () => {
  const { at, repository, octokit } = setUp();
  const issue = await repository.openIssue({ title: 'Broken' });
  github.fail(/POST .*comments/, { nth: 2 });
  github.fail(/POST .*comments/, { nth: 3, when: 'after' });
  github.rateLimit((request) => request.writes, { nth: 4 });
  const statuses = [];
  for (const body of '12345')
    statuses.push(
      (await octokit.issues.createComment({ ...at, issue_number: 1, body }).catch((error) => error)).status,
    );
  expect(statuses).toEqual([201, 502, 502, 403, 201]);
  expect(issue.comments.map(({ body }) => body)).toEqual(['1', '3', '5']);
});

test('a missed delivery is listed, and comes again under its GUID', async () => {
  await github.settled();
  const { webhookUrl } = github.app;
  github.app.webhookUrl = null;
  await setUp().repository.openIssue({ title: 'Missed' });
  github.app.webhookUrl = webhookUrl;
  const [missed] = (await asApp().apps.listWebhookDeliveries()).data;
  expect(missed.status).not.toBe('OK');
  await asApp().apps.redeliverWebhookDelivery({ delivery_id: missed.id });
  await github.settled();
  expect(github.deliveries.at(-1)).toMatchObject({ guid: missed.guid, redelivery: true, statusCode: 200 });
});

// test/support/github-contract.ts checks the replies, so this reaches the routes that no other test may call.
test("every route is one of GitHub's, and each that reads has something to give", async () => {
  const { at, repository, octokit } = setUp({ rules: [{ type: 'required_signatures' }] });
  const sha = await repository.push({ branch: 'fix', files: { 'a.txt': 'b\n' } });
  const pull = await repository.openPullRequest({ head: 'fix' });
  await repository.label(1, 'bug');
  const comment = await repository.comment(1, 'Thanks');
  const review = await repository.review(1, {
    state: 'commented',
    comments: [{ path: 'a.txt', line: 1, body: 'Why?' }],
  });
  const run = await repository.runWorkflow({
    pullRequest: 1,
    jobs: [{ name: 'test', timedOut: true }],
    artifacts: { dist: Buffer.from('PK') },
  });
  await repository.addStatus({ sha, context: 'ci', state: 'failure' });
  await octokit.repos.createCommitComment({ ...at, commit_sha: sha, body: 'Red' });
  const comments = [{ path: 'a.txt', line: 1, body: 'Better?' }];
  await octokit.pulls.createReview({ ...at, pull_number: 1, event: 'COMMENT', body: 'See below', comments });
  await octokit.pulls.createReplyForReviewComment({
    ...at,
    pull_number: 1,
    comment_id: pull.reviewComments[0].id,
    body: 'So',
  });
  await octokit.pulls.update({ ...at, pull_number: 1, title: 'Fix a' });
  await octokit.reactions.createForIssueComment({ ...at, comment_id: comment.id, content: 'eyes' });
  // By the segment before the parameter.
  const samples = {
    repos: at.owner,
    [at.owner]: at.repo,
    installations: repository.state.installation.id,
    'issues/comments': comment.id,
    'pulls/comments': pull.reviewComments[0].id,
    reviews: review.id,
    runs: run.id,
    jobs: run.jobs[0].id,
    'check-runs': run.jobs[0].id,
    artifacts: run.artifacts[0].id,
    workflows: 'ci.yml',
    commits: sha,
    trees: sha,
    blobs: repository.state.git.entry(sha, 'a.txt').sha,
    ref: 'heads/fix',
    'matching-refs': 'heads',
    branches: 'fix',
    compare: 'main...fix',
    contents: 'a.txt',
    labels: 'bug',
  };
  const fill = (before, segment) => {
    const value = samples[before.slice(-2).join('/')] ?? samples[before.at(-1)] ?? 1;
    return [...before, segment.startsWith('{') ? value : segment];
  };
  const faults = [];
  for (const route of github.routes.filter((spec) => !OUTSIDE_REST.test(spec))) {
    const [method, template] = route.replace('contents{', 'contents/{').split(' ');
    const path = template.split('/').reduce(fill, []).join('/');
    faults.push(
      ...faultsOf({ method, path, query: {}, body: undefined, reply: { status: 500 } }).filter((fault) =>
        fault.startsWith('GitHub has no'),
      ),
    );
    if (method !== 'GET' || /^\/user(\/|$)/.test(path)) continue;
    const { status } = await (/^\/app\b|installation$/.test(path) ? asApp() : octokit)
      .request(path)
      .catch((error) => error);
    if (status !== 200) faults.push(`${route} answers ${status}`);
  }
  expect(faults).toEqual([]);
});

test.each([
  [{ path: '/repos/a/b/pull' }, 'GitHub has no GET'],
  [{ query: { state: 'merged' } }, '?state must be equal to one of'],
  [{ query: { branch: 'fix' } }, 'has no parameter branch'],
  [{ method: 'POST', body: { title: 'Fix', head: 'fix' } }, "must have required property 'base'"],
  [{ method: 'POST', body: { head: 'fix', base: 'main', labels: [] } }, 'takes no labels'],
  [{ reply: { status: 200, json: [{ number: '1' }] } }, 'reply/N/number must be integer'],
  [{ reply: { status: 202 } }, 'never answers 202'],
])('the contract check finds fault with %j', (difference, fault) => {
  const exchange = { method: 'GET', path: '/repos/a/b/pulls', query: {}, reply: { status: 500 }, ...difference };
  expect(faultsOf(exchange)).toContainEqual(expect.stringContaining(fault));
});
