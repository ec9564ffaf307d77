import { expect, test } from 'vitest';
import { readCiLog } from '../../worker/replay/workflow/ci-log.ts';
import { planJob } from '../../worker/replay/workflow/plan-workflow.ts';
import { repositoryOf, WORKFLOW } from './workflows.ts';

async function pythonOf(job, options = {}, files = {}) {
  const workflow = {
    jobs: { test: { 'runs-on': 'ubuntu-latest', steps: [{ run: 'pip install tox && tox' }], ...job } },
  };
  const { repository, commit } = await repositoryOf({ [WORKFLOW]: JSON.stringify(workflow), ...files });
  return (await planJob(repository, commit, { path: WORKFLOW, job: 'test', event: 'push' }, options)).preinstalled
    .python;
}

test("a job that sets up no Python has its image's: the log's, or else that of its label on its day", async () => {
  expect(await pythonOf({}, { asOf: '2025-06-01T00:00:00Z' })).toBe('3.12');
  expect(await pythonOf({}, { asOf: '2023-12-22T00:00:00Z' })).toBe('3.10');
  expect(await pythonOf({ 'runs-on': 'ubuntu-22.04' })).toBe('3.10');
  const log = await readCiLog(['##[group]Runner Image', 'Image: ubuntu-26.04', '##[endgroup]']);
  expect(await pythonOf({}, { log })).toBe('3.14');
});

test('a Python project has it even where no script names it', async () => {
  const job = { 'runs-on': 'ubuntu-24.04', steps: [{ run: 'make check' }] };
  expect(await pythonOf(job, {}, { 'tox.ini': '' })).toBe('3.12');
  expect(await pythonOf(job)).toBeUndefined();
});

test.for([
  [
    'sets up its own',
    { steps: [{ uses: 'actions/setup-python@v5', with: { 'python-version': '3.9' } }, { run: 'tox' }] },
  ],
  ["installs Debian's libraries", { steps: [{ run: 'sudo apt-get install python3-gi && python3 -m unittest' }] }],
  ['runs in a container', { container: 'debian:12' }],
  ['runs on an unknown machine', { 'runs-on': 'self-hosted' }],
])('a job that %s does not', async ([, job]) => {
  expect(await pythonOf(job)).toBeUndefined();
});
