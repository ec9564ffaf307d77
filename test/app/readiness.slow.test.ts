import { expect, test } from 'vitest';
import { readReadiness } from '../../src/queue/readiness.ts';
import { testDriver } from '../support/sandbox.ts';
import { said, startApp, workflowFile } from './support/app.ts';

const running = (run) => ({ steps: [{ uses: 'actions/checkout@v4' }, { run }] });

test('installing the App replays each job at the last green commit, and reports once', async () => {
  const app = await startApp({ services: { driver: await testDriver(), models: null } });
  const jobs = { test: running('sh test.sh'), lint: running('no-such-linter .') };
  const repo = app.repository({ files: { ...workflowFile(jobs), 'test.sh': 'true' } });
  const green = repo.git('rev-parse', 'main');
  await repo.runWorkflow({ jobs: [{ name: 'test', conclusion: 'success' }] });
  await repo.push({ files: { 'test.sh': 'false' } });
  await app.github.install(repo.name);
  await app.settle();

  const record = await readReadiness(app.state.redis, repo.state.id);
  expect(record.jobs).toMatchObject([
    { job: 'test', commit: green, outcome: 'green' },
    { job: 'lint', commit: green, outcome: 'unreplayable' },
  ]);
  expect(repo.state.checkRuns.filter(({ name }) => name === 'agent-fix readiness')).toMatchObject([
    {
      sha: repo.git('rev-parse', 'main'),
      conclusion: 'neutral',
      actions: [],
      output: { title: '1 of 2 jobs can be replayed', summary: expect.stringContaining('needs no-such-linter') },
    },
  ]);
  expect(repo.repairs).toEqual([]);

  const empty = app.repository();
  const issue = await empty.openIssue({ title: 'Does it work here?' });
  await empty.comment(issue.number, '/agent-fix ci');
  await app.settle();
  expect(said(issue).at(-1)).toContain('No Linux test or lint job was found');
});
