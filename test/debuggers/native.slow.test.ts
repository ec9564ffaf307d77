import { describe, expect, test } from 'vitest';
import { testDrivers } from '../support/sandbox.ts';
import { debugProject } from './support.ts';

const LIST = `#include <stdio.h>
struct node { int value; struct node *next; };
int sum(struct node *at, int count) {
  int total = 0;
  for (int i = 0; i <= count; i++) {
    total += at->value;
    at = at->next;
  }
  return total;
}
int main(int argc, char **argv) {
  struct node last = {5, NULL}, first = {argc, &last};
  printf("%s\\n", argv[1]);
  return sum(&first, argc);
}
`;

describe.each(await testDrivers())('in $name', (driver) => {
  test('reaches a C program behind make, rebuilt with debug information, and stops at its crash', async () => {
    const Makefile = 'test: list\n\t./list "it\'s here"\nlist: list.c\n\tcc -O2 -s -o list list.c\n';
    const { debug, workspace } = await debugProject(
      { 'list.c': LIST, Makefile, '.gitignore': 'list\n' },
      'make test',
      driver,
    );
    await workspace.runStep({ phase: 'build', run: 'make list', cwd: '.', env: {} }, { timeoutMs: 60_000 });
    const stop = await debug({
      break: ['list.c:6 if i == 1', 'list.c:7 if nope'],
      action: 'run',
      print: ['total + 1'],
    });
    expect(stop).toMatch(/list\.c:7 was refused.*it's here.*Breakpoint in sum at list\.c:6/s);
    expect(stop).toContain('-> {value = 5, next = 0x0}');
    expect(stop).toContain('total + 1 = 3');
    expect(await debug('next')).toContain('total = 7');
    expect(await debug('continue')).toMatch(/SIGSEGV.*in sum at list\.c:6.*at = 0x0\n/s);
    expect(await debug('continue')).toContain('exit status 2');
  });

  test('stops a Go test at a breakpoint, at its failed check and at a panic', async () => {
    const files = {
      'go.mod': 'module example.test/mean\n\ngo 1.21\n',
      'mean.go':
        'package mean\n\nfunc Mean(values []int) int {\n\ttotal := 0\n\tfor _, value := range values {\n\t\ttotal += value\n\t}\n\treturn total / len(values)\n}\n',
      'mean_test.go':
        'package mean\n\nimport "testing"\n\nfunc TestMean(t *testing.T) {\n\tif found := Mean([]int{1, 2}); found != 2 {\n\t\tt.Errorf("got %d", found)\n\t}\n\tMean(nil)\n}\n',
    };
    const { debug } = await debugProject(files, 'go test ./...', driver);
    const stop = await debug({ break: ['mean.go:6 if value == 2'], action: 'run', print: ['len(values)'] });
    expect(stop).toMatch(/Mean at mean\.go:6.*total = 1.*len\(values\) = 2/s);
    expect(await debug('next')).toContain('total = 3');
    expect(await debug('continue')).toMatch(/TestMean at mean_test\.go:7.*found = 1/s);
    expect(await debug('continue')).toMatch(/Mean at mean\.go:8/);
    expect(await debug('continue')).toMatch(/divide by zero.*Mean at mean\.go:8/s);
    expect(await debug('continue')).toMatch(/FAIL.*exit status 1/s);
  });
});

test('reaches a C++ test behind ctest, and stops at the exception that ends it', async () => {
  const files = {
    '.gitignore': 'build\n',
    'CMakeLists.txt':
      'cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\nenable_testing()\nadd_executable(t t.cpp)\nadd_test(NAME t COMMAND t)\n',
    't.cpp': 'int pick(int index) {\n  if (index > 2) throw index;\n  return 0;\n}\nint main() { return pick(3); }\n',
  };
  const { debug, workspace } = await debugProject(files, 'ctest --test-dir build');
  const run = 'cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build';
  await workspace.runStep({ phase: 'build', run, cwd: '.', env: {} }, { timeoutMs: 120_000 });
  expect(await debug('run')).toMatch(/SIGABRT.*in pick at t\.cpp:2.*index = 3/s);
});

test('steps past the standard library in a Rust test, and stops at its panic', async () => {
  const files = {
    '.gitignore': 'target\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs':
      '#[test]\nfn counts() {\n    let mut items = vec![1, 2];\n    items.push(3);\n    let count = items.len();\n    assert_eq!(count, 2);\n}\n',
  };
  const { debug } = await debugProject(files, 'cargo test --lib');
  expect(await debug({ break: ['src/lib.rs:4'], action: 'run' })).toContain('items = Vec(size=2) = {1, 2}');
  expect(await debug('step')).toContain('at src/lib.rs:5');
  expect(await debug('continue')).toMatch(/panic\nin p::counts at src\/lib\.rs:6.*count = 3/s);
  expect(await debug('continue')).toContain('exit status 101');
});
