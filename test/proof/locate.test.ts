import { expect, test } from 'vitest';
import { Locator } from '../../worker/proof/locate.ts';
import { repositoryOf } from '../support/environment.ts';
import { makeProject } from '../support/folders.ts';

const project = makeProject({
  'lib/cart.js': '',
  'tests/lib/cart.js': '',
  'tests/sum.js': '',
  'api/tests/sum.js': '',
  'a/sum_test.go': '',
  'b/sum_test.go': '',
});

test.each([
  ['the source is not taken for the test that mirrors its path', 'lib/cart.js', 'tests/lib/cart.js', []],
  ['an absolute path is found', '/workspace/api/tests/sum.js', undefined, ['api/tests/sum.js']],
  ["a path may be relative to the test's package", 'tests/sum.js', 'api/tests/sum.js', ['api/tests/sum.js']],
  ['a bare name is that of the failing file', 'sum_test.go', 'b/sum_test.go', ['b/sum_test.go']],
  ['a name that several files have is not guessed at', 'sum_test.go', undefined, []],
])("in a failure's frames, %s", async (_, printed, file, expected) => {
  const locator = new Locator(await repositoryOf(project));
  const places = await locator.placesOf(project.commit, { name: 'adds', file, message: `at f (${printed}:1:1)` });
  expect(places.map(({ source }) => source.path)).toEqual(expected);
});
