import { describe, expect, test } from 'vitest';
import { openRepository } from '../../worker/code/git/open.ts';
import { standingsIn } from '../../worker/jobs/workflows/standing.ts';
import { startApp, testLog, workflowFile } from './support/app.ts';

const app = await startApp();
const flaky = () => ({ outcome: 'flaky' });
const expression = (source) => `\${{ ${source} }}`;
const SECRET = { env: { KEY: expression('secrets.KEY') } };

describe("a workflow's word on a job", async () => {
  const repo = app.github.createRepository('standing/sums', {
    files: {
      ...workflowFile({
        test: {},
        gate: { needs: 'test' },
        build: {},
        bundle: { needs: ['BUILD'] },
        ship: { name: 'To production', needs: 'bundle', environment: { name: 'production' } },
        publish: SECRET,
        'release-notes': {},
        e2e: { env: { ALL: expression('toJSON(secrets)') } },
        lint: {},
        upload: { needs: 'lint', permissions: { 'id-token': 'write' } },
        talks: { steps: [{ run: 'echo no secrets here' }] },
        token: { env: { GH_TOKEN: expression('github.token') } },
        reader: { env: { GH_TOKEN: expression('secrets.GITHUB_TOKEN') }, permissions: { contents: 'read' } },
        local: { 'runs-on': ['self-hosted', 'linux'] },
        office: { 'runs-on': 'office-vpn' },
        nightly: { 'continue-on-error': true },
        node: { strategy: { matrix: { v: [24, 26] } }, 'continue-on-error': expression('matrix.v == 26') },
        checks: { uses: './.github/workflows/checks.yml' },
        site: { needs: 'checks', uses: './.github/workflows/site.yml' },
        deploy: { uses: 'acme/shared/.github/workflows/deploy.yml@v1' },
      }),
      ...workflowFile({ unit: {} }, { name: 'checks', on: 'workflow_call' }),
      ...workflowFile({ pages: { environment: 'pages' } }, { name: 'site', on: 'workflow_call' }),
    },
  });
  const repository = await openRepository(repo.state.git.folder);
  const standingOf = standingsIn({ repository, commit: repo.head(), path: '.github/workflows/ci.yml', event: 'push' });

  test.each([
    ['test', ['harmless']],
    ['build', []],
    ['To production', ['deploys']],
    ['publish', ['deploys']],
    ['release-notes', []],
    ['e2e', []],
    ['lint', []],
    ['talks', ['harmless']],
    ['token', []],
    ['reader', ['harmless']],
    ['local', []],
    ['office', []],
    ['nightly', ['mayFail', 'harmless']],
    ['node (24)', ['harmless']],
    ['node (26)', ['mayFail', 'harmless']],
    ['checks / unit', []],
    ['site / pages', ['deploys']],
    ['deploy / apply', ['deploys']],
    ['not in the file', []],
  ])('%s: %j', async (name, facts) => {
    const standing = await standingOf(name);
    expect(Object.keys(standing).filter((fact) => standing[fact])).toEqual(facts);
  });
});

test('deployments, dispatched runs and allowed failures are neither repaired nor rerun', async () => {
  const jobs = { test: {}, apply: { environment: 'production' }, nightly: { 'continue-on-error': true } };
  const repo = app.repository({ script: flaky, files: workflowFile(jobs) });
  await repo.redRun({ event: 'workflow_dispatch' });
  await repo.redRun({ event: 'release' });
  await repo.redRun({ jobs: ['apply', 'nightly'].map((name) => ({ name, log: testLog(name) })) });
  await app.settle();
  expect(repo.repairs).toEqual([]);
  expect(repo.requests().filter(({ writes }) => writes)).toEqual([]);
});

test.each([
  ['a deployment failed beside it', { apply: { environment: 'production' } }, 'failure'],
  ['a deployment was cancelled beside it', { apply: { environment: 'production' } }, 'cancelled'],
  ['a deployment waits for it', { apply: { needs: 'test', environment: 'production' } }, 'skipped'],
])('a flaky test is looked into, but not rerun, when %s', async (_, others, conclusion) => {
  const repo = app.repository({ script: flaky, files: workflowFile({ test: {}, ...others }) });
  const run = await repo.redRun({
    jobs: [
      { name: 'test', log: testLog() },
      { name: 'apply', conclusion },
    ],
  });
  await app.settle();
  expect([repo.repairs.length, run.rerunning]).toEqual([1, false]);
});

test.each([
  ['a deployment', { environment: 'production' }, false],
  ['only another test', {}, true],
])('a flaky test whose workflow is followed by %s', async (_, job, rerunning) => {
  const after = workflowFile({ job }, { name: 'after', on: { workflow_run: { workflows: ['ci'] } } });
  const repo = app.repository({ script: flaky, files: { ...workflowFile({ test: {} }), ...after } });
  const run = await repo.redRun();
  await app.settle();
  expect([repo.repairs.length, run.rerunning]).toEqual([1, rerunning]);
});

test('a job that ran out of time is repaired, and one that a person cancelled is not', async () => {
  const repo = app.repository({ script: () => ({ outcome: 'not_fixed' }) });
  const log = '##[group]Run npm test\nnpm test\n##[endgroup]\n##[error]The operation was canceled.\n';
  await repo.redRun({ jobs: [{ name: 'stopped', conclusion: 'cancelled', log }] });
  const run = await repo.redRun({ jobs: [{ name: 'slow', timedOut: true, log }] });
  await app.settle();
  expect(run.conclusion).toBe('cancelled');
  expect(repo.repairs).toMatchObject([{ task: { check: { job: 'slow' }, triage: { kind: 'timeout' } } }]);
});
