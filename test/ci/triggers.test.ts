import fc from 'fast-check';
import { expect, test } from 'vitest';
import { gapsIn } from '../../worker/replay/workflow/ci-log.ts';
import { workflowsStartedBy } from '../../worker/replay/workflow/job-facts.ts';
import { findMainTestJob, listCheckJobs } from '../../worker/replay/workflow/main-job.ts';
import { matchesFilter } from '../../worker/replay/workflow/triggers.ts';
import { repositoryOf } from './workflows.ts';

test.each([
  ['release/*', 'release/1', true],
  ['release/*', 'release/1/a', false],
  ['**.md', 'docs/a.md', true],
  ['**/docs/**', 'docs/a.md', true],
  ['a/**/b', 'a/xb', false],
  ['*.jsx?', 'page.js', true],
  ['v[12].[0-9]+', 'v1.20', true],
  [`${'*a'.repeat(40)}b`, 'a'.repeat(200), false],
])('the filter %s on %s is %s', (pattern, name, expected) => {
  expect(matchesFilter(pattern, name)).toBe(expected);
});

test('the values in a logged script are found again', () => {
  const property = fc.property(fc.array(fc.stringMatching(/^[a-z0-9]{0,5}$/), { minLength: 1 }), (values) => {
    const literals = [...values.map((_, index) => `${index ? ' ' : 'run '}--${index}=`), '\n'];
    const script = literals.map((literal, index) => literal + (values[index] ?? '')).join('');
    expect(gapsIn(script, literals)).toEqual(values);
  });
  fc.assert(property, { seed: 1 });
});

test('jobs are listed by what a change starts, and tests are found behind scripts and default goals', async () => {
  const { repository, commit } = await repositoryOf({
    'pom.xml': '<project><defaultGoal>clean verify</defaultGoal></project>',
    '.github/workflows/maven.yml': `
on: { pull_request: { branches: [main], paths-ignore: ['docs/**'] } }
jobs:
  build: { steps: [run: mvn --batch-mode] }
  ship: { environment: live, steps: [run: make test deploy] }
  gate: { needs: build, steps: [run: echo ok] }
  slow: { if: "contains(github.event.pull_request.labels.*.name, 'slow')", steps: [run: make test] }`,
    '.github/workflows/docs.yml':
      'on: { pull_request: { paths: [docs/**] } }\njobs: { spell: { steps: [run: codespell] } }',
    '.github/workflows/tags.yml': "on: { push: { tags: ['v*'] } }\njobs: { test: { steps: [run: make test] } }",
  });
  const names = async (listing) => (await listCheckJobs(repository, commit, listing)).map(({ job }) => job);
  expect(await names({})).toEqual(['build', 'spell']);
  expect(await names({ changedFiles: ['docs/a.md'] })).toEqual(['spell']);
  expect(await findMainTestJob(repository, commit)).toMatchObject({ job: 'build' });
  const change = { head: 'fix', changedFiles: ['a.java'] };
  expect(await workflowsStartedBy(repository, commit, { ...change, base: 'next' })).toEqual([]);
  expect(await workflowsStartedBy(repository, commit, { ...change, base: 'main' })).toHaveLength(1);
});
