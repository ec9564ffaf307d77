import { expect, test } from 'vitest';
import { makeProject } from '../support/folders.ts';
import { allowPackageInstalls } from '../support/loopback-only.ts';
import { JOB, reproduced, workflowOf } from './support.ts';

allowPackageInstalls();

test('names the release that broke an unchanged commit, and not the other of that week', async () => {
  const project = makeProject({
    ...workflowOf('npm install --no-audit', 'node test.js'),
    // Both went over to ES modules in April 2021, on the 14th and the 17th.
    'package.json': JSON.stringify({ dependencies: { slash: '*', 'escape-string-regexp': '*' } }),
    'test.js': "require('node:assert').equal(require('escape-string-regexp')('.'), '\\\\.');",
    '.gitignore': 'node_modules\npackage-lock.json\n',
  });
  const dates = { goodAt: '2021-04-14T00:00:00Z', asOf: '2021-04-18T00:00:00Z' };
  const found = await reproduced(project, JOB, { ...dates, goodCommit: project.commit, repeatBudgetMs: 1 });
  expect(found).toMatchObject({ outcome: 'reproduced', culprit: null });
  expect(found.drift.changes).toEqual([{ name: 'escape-string-regexp', from: '4.0.0', to: '5.0.0' }]);
  expect(found.summary).toContain('The release that broke it is escape-string-regexp 5.0.0 (was 4.0.0)');
});
