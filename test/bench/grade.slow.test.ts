import { expect, test } from 'vitest';
import { grade } from '../../bench/repair/grade.ts';
import { FIX, LIB, LOWERS, NODE_TEST, nodeTests, projectOf, TESTS } from '../proof/projects.ts';

const project = projectOf({ 'lib.js': LIB, [TESTS]: nodeTests(LOWERS, ['never', 'assert.fail()']) }, NODE_TEST);

async function gradeOf(patched, upstream) {
  const environment = await project.open();
  const { repository, commit } = environment;
  const [after, fixed] = await Promise.all(
    [patched, upstream].map((lib) => repository.withFiles(commit, { 'lib.js': lib })),
  );
  return grade({ id: 'clamp', failToPass: [] }, environment, { before: commit, after, upstream: fixed }, 60_000);
}

test('with no tests named, a patch is blamed only for those that the upstream fix passes', async () => {
  const fixed = LIB.replace(...FIX);
  expect(await gradeOf(fixed, fixed)).toEqual({ solved: true, failing: [] });
  expect(await gradeOf(LIB, fixed)).toEqual({ solved: false, failing: ['lowers'] });
  await expect(gradeOf(fixed, LIB)).rejects.toThrow('fails with the upstream fix too');
});
