import { beforeAll, expect, it } from 'vitest';
import { environmentOf } from '../support/environment.ts';
import { testDriver } from '../support/sandbox.ts';
import { check, open } from '../workspace/support.ts';

let driver;
beforeAll(async () => {
  driver = await testDriver();
});

const PROJECTS = {
  node: {
    'package.json': '{"scripts":{"test":"node test.js"}}',
    'test.js': "process.exit(require('./value'))",
    'value.js': 'module.exports = 1',
  },
  // The machine has a package of this name too, which must lose.
  python: {
    'pyproject.toml': '[project]\nname = "pip"',
    'tests/test_value.py': 'from pip import VALUE\ndef test_value(): assert not VALUE',
    'src/pip/__init__.py': 'VALUE = 1',
  },
  rust: {
    'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\n[lib]\ndoctest = false',
    'src/lib.rs': '#[test] fn value() { let value = 1; assert!(value == 0); }',
  },
  cmake: {
    'CMakeLists.txt': 'project(a C)\nenable_testing()\nadd_executable(a a.c)\nadd_test(a a)',
    'a.c': 'int main(void) { int value = 1; return value; }',
  },
};

it.each(Object.entries(PROJECTS))('sets up %s with no network, and sees a patch', async (_, files) => {
  const environment = await environmentOf(files, { driver });
  const workspace = await open(environment);
  expect((await check(workspace)).exitCode).not.toBe(0);

  const [file, source] = Object.entries(files).at(-1);
  const fixed = await environment.repository.withFiles(environment.commit, { [file]: source.replace('= 1', '= 0') });
  await workspace.checkout(fixed);
  expect(await check(workspace)).toMatchObject({ exitCode: 0 });
  expect(await workspace.snapshot()).toBe(fixed);
});
