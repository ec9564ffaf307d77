import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignPhases, purposeOf } from '../../worker/replay/workflow/phases.ts';

test.each([
  ['npm ci', 'install'],
  ['pip install -e ".[test]"', 'install'],
  ['python -m pip install -r ./requirements-test.txt', 'install'],
  ['for a in 1; do\n  echo $a\ndone', 'incidental'],
  ['pip install ".[test]"', 'build'],
  ['npm ci && npm run build', 'build'],
  ['./configure --enable-tests', 'build'],
  ['mvn install -DskipTests', 'build'],
  ['mvn install', 'check'],
  ['npm ci\nnpm test', 'check'],
])('the purpose of %j is %s', (script, purpose) => {
  expect(purposeOf(script)).toBe(purpose);
});

test('an install script that compiles is a build', () => {
  expect(purposeOf('scripts/install', '', 'pip install -r requirements.txt')).toBe('install');
  expect(purposeOf('scripts/install', '', 'pip install .')).toBe('build');
});

test('phases keep the order, end in a check, and cache nothing that builds or checks', () => {
  const purposes = fc.array(fc.constantFrom('incidental', 'install', 'unclear', 'build', 'check'), { minLength: 1 });
  const property = fc.property(purposes, (given) => {
    const phases = assignPhases(given);
    expect(phases.join(' ')).toMatch(/^(install )*(build )*(check ?)+$/);
    expect(given.filter((_, index) => phases[index] === 'install').join()).not.toMatch(/unclear|build|check/);
  });
  fc.assert(property, { seed: 1 });
});
