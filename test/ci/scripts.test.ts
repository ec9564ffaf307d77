import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignPhases, purposeOf } from '../../worker/replay/workflow/phases.ts';
import { withoutPublishing } from '../../worker/replay/workflow/publishing.ts';
import { splitCommands } from '../../worker/replay/workflow/shell-commands.ts';

test.each([
  'pnpm -r publish --no-git-checks',
  'python -m twine upload dist/*',
  './mvnw -B source:jar deploy',
  './gradlew publishToSonatype',
  'TOKEN="a b" cargo publish',
  'git -C site push origin main',
  'docker buildx build --push .',
  'gh release create v1',
  'aws s3 sync out s3://bucket',
  'npx semantic-release',
  'npm run docs:deploy',
  'make publish',
  'bash scripts/release.sh',
  'url=$(netlify deploy)',
  'bash <(curl -s https://codecov.io/bash)',
  'curl -X POST https://example.com/hook',
  'sh -c "npm publish"',
  'bash <<EOF\nnpm publish\nEOF',
])('%s publishes', (script) => {
  expect(withoutPublishing(script, {}).script).toBe('true');
});

test.each([
  'cargo test --release',
  'cargo publish --dry-run',
  'cmake --build . --config Release',
  'make release',
  'npm run build:release',
  'npm run test:upload',
  'pytest tests/test_upload.py',
  './gradlew publishToMavenLocal',
  'mvn verify -Dmaven.deploy.skip',
  'pip install codecov twine',
  'git stash push',
  'echo "now run npm publish" # git push',
  'curl -d a=1 http://localhost:8080',
])('%s does not', (script) => {
  expect(withoutPublishing(script, {}).removed).toEqual([]);
});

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

test('each command is found where the script has it', () => {
  const piece = fc.constantFrom('a', ' ', '\n', '"', "'", '$(', ')', '&&', '|', '#', '\\', '<<E', 'then ');
  const property = fc.property(fc.array(piece), (pieces) => {
    const script = pieces.join('');
    return splitCommands(script).every(({ start, text }) => script.startsWith(text, start));
  });
  fc.assert(property, { seed: 1 });
});

test.each([`A=${'$(a)'.repeat(60)}"`, `./publish${'_a'.repeat(60)}!`, `make deploy${'_a'.repeat(60)}!`])(
  'a repetitive command does not stall the patterns (%#)',
  (script) => {
    expect(withoutPublishing(script, {}).script).toBe(script);
  },
);
