import { expect, test } from 'vitest';
import { runCheck } from '../../worker/observe/runners/run-check.ts';
import { environmentOf } from '../support/environment.ts';
import { check, checkIn, expectToRunAlone, statuses, timeoutMs } from './support.ts';

test('cargo test goes on after a failing binary and ignores printed results', async () => {
  const files = {
    '.gitignore': 'target\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': `/// \`\`\`
/// assert_eq!(sums::two(), 2);
/// \`\`\`
pub fn two() -> u8 { 2 }
#[cfg(test)]
mod tests {
    use std::io::Write;
    #[test] fn adds() { std::io::stdout().write_all(b"\\ntest invented ... ok\\n").unwrap(); assert_eq!(super::two(), 3); }
    #[test] #[ignore = "not yet"] fn later() {}
}`,
    'tests/api.rs': '#[test] fn works() {}',
  };
  const checked = await check(files, 'cargo test --offline');
  expect(statuses(checked.run), checked.run.output).toEqual({
    'tests::adds': 'failed',
    'tests::later': 'skipped',
    works: 'passed',
    'src/lib.rs - two (line 1)': 'passed',
  });
  expect(checked.run.tests[0]).toMatchObject({ file: 'src/lib.rs', message: expect.stringContaining('left: 2') });
  await expectToRunAlone(checked, 'tests::adds');

  await checked.workspace.sandbox.writeFile('/workspace/src/lib.rs', 'fn');
  expect(statuses(await runCheck(checked.workspace, { timeoutMs }))).toEqual({ sums: 'unloadable' });
});

test('go test', async () => {
  const files = {
    'broken/broken_test.go': 'package broken\nvar x int = "s"\n',
    'sums_test.go': `package sums
import ("fmt"; "testing")
func TestAdds(t *testing.T) { t.Run("big one", func(t *testing.T) { t.Error("wrong sum") }) }
func TestPrints(t *testing.T) { fmt.Println("--- PASS: TestInvented (0.00s)") }
func TestPanics(t *testing.T) { panic("lost") }
`,
  };
  // With no module to set up, the standard library is compiled once, unoptimised and not vetted.
  const checked = await checkIn(
    await environmentOf(files, { command: 'true' }),
    "go mod init example.com/sums && go test -vet=off -gcflags='all=-N -l' ./...",
  );
  expect(statuses(checked.run), checked.run.output).toEqual({
    TestAdds: 'failed',
    'TestAdds/big_one': 'failed',
    TestPrints: 'passed',
    TestPanics: 'failed',
    'example.com/sums/broken': 'unloadable',
  });
  expect(checked.run.endedEarly).toBe(true);
  expect(checked.run.output).toMatch(/--- FAIL: TestAdds\/big_one .*\n.*wrong sum/);
  expect(checked.run.tests.find(({ name }) => name === 'TestAdds').file).toBe('sums_test.go');
});

test.each(['ctest --test-dir out', 'make -C out test'])('ctest as `%s`', async (command) => {
  const files = {
    '.gitignore': 'out\nbuild\n',
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
project(sums NONE)
enable_testing()
add_test(NAME adds COMMAND sh -c "echo wrong sum; exit 1")
add_test(NAME adds_more COMMAND true)
`,
  };
  const { workspace, run } = await check(files, `cmake -B out && ${command}`);
  expect(statuses(run), run.output).toEqual({ adds: 'failed', adds_more: 'passed' });
  expect(run.tests[0].message).toContain('wrong sum');
  const alone = await runCheck(workspace, { timeoutMs, only: [run.tests[0]], skipBuild: true });
  expect(statuses(alone)).toEqual({ adds: 'failed' });
  expect(alone.output).not.toContain('adds_more');
});
