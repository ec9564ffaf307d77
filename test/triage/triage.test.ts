import { describe, expect, test } from 'vitest';
import { triageText } from '../../worker/replay/log/triage.ts';
import { chatter, job, step, travisCommand } from './logs.ts';

describe('kinds', () => {
  test.each([
    ['compile', 'error[E0425]: cannot find value `total` in this scope'],
    ['compile', 'cart/cart.go:9:2: undefined: total'],
    ['type', "src/cart.ts(3,9): error TS2322: Type 'string' is not assignable to type 'number'."],
    ['lint', 'cart.py:12:0: C0303: Trailing whitespace (trailing-whitespace)'],
    ['format', 'cart.h:4:80: error: code should be clang-formatted'],
    ['dependency', 'ERROR: No matching distribution found for shop-tools==9'],
    ['dependency', 'sh: 1: pnpm: not found'],
    ['crash', './run.sh: line 3: 812 Segmentation fault (core dumped) ./cart'],
    ['timeout', 'panic: test timed out after 10m0s'],
    ['infrastructure', 'cart/cart.go:9:2: shop@v1.2.0: read tcp: connection reset by peer'],
  ])('%s: %s', (kind, line) => {
    const triage = triageText(job(step('./ci.sh', [...chatter(200), line])));
    expect(triage.kind).toBe(kind);
    expect(triage.excerpt).toContain(line);
    expect(triage.excerpt.length).toBeLessThanOrEqual(4000);
  });

  test('falls back on the command, and the last lines, when no line is recognised', () => {
    const triage = triageText(job(step('npm run format', [...chatter(400), 'src/cart.js'])));
    expect(triage).toMatchObject({ kind: 'format', failedCommand: 'npm run format' });
    expect(triage.excerpt).toContain('src/cart.js');
    expect(triage.excerpt.length).toBeLessThan(4000);
  });

  test('is not misled by warnings, or by words that formatters also use', () => {
    const output = ['✖ 2 problems (0 errors, 2 warnings)', 'cache not properly set up', 'cart.c:4:7: error: no total'];
    expect(triageText(output.join('\n')).kind).toBe('compile');
  });

  test("tells a linter's finding from a compiler's by the command", () => {
    expect(triageText(job(step('go vet ./...', ['cart.go:9:2: unreachable code']))).kind).toBe('lint');
  });

  test.each([
    ['', /empty/],
    [job(step('npm test', ['Error: expected by the test'], 0)), /no step failed/],
    ['Error: connect ECONNRESET\n  4 passing (2ms)\n', /passing summary/],
    ['Done. Your build exited with 0.\n', /no step failed/],
  ])('an empty or green log is unknown (%#)', (log, reason) => {
    expect(triageText(log)).toMatchObject({ kind: 'unknown', failingTests: [], reason: expect.stringMatching(reason) });
  });
});

test.each([
  ['FAILED tests/test_cart.py::test_sum[a - b] - assert 1 == 2', 'tests/test_cart.py::test_sum[a - b]'],
  ['FAIL: test_sum (tests.CartTest)', 'test_sum (tests.CartTest)'],
  ['  ● Console\n  ● cart › sums', 'cart › sums'],
  [' FAIL  cart.test.ts > cart > sums', 'cart.test.ts > cart > sums'],
  ['  1 failing\n\n  1) cart\n       sums:\n     Error: no', 'cart sums'],
  ['not ok 1 - later # TODO\nnot ok 2 - sums', 'sums'],
  ['--- FAIL: TestSum (0.00s)', 'TestSum'],
  ['test cart::sums ... FAILED', 'cart::sums'],
  ['CartTest > sums() FAILED', 'CartTest > sums()'],
  ['[ERROR] shop.CartTest.sums -- Time elapsed: 0.1 s <<< FAILURE!', 'shop.CartTest.sums'],
  ['rspec ./spec/cart_spec.rb:4 # Cart sums', 'Cart sums'],
  ['1) Shop\\CartTest::testSum', 'Shop\\CartTest::testSum'],
  ['  1) test sums (CartTest)', 'test sums (CartTest)'],
  ['[  FAILED  ] Cart.Sums (0 ms)', 'Cart.Sums'],
])('names the failed test in %j', (output, name) => {
  expect(triageText(output)).toMatchObject({ kind: 'test', failingTests: [name] });
});

describe('infrastructure', () => {
  test.each([
    ['type', [`src/retry.ts(3,9): error TS2322: Type '"ECONNRESET"' is not assignable to type 'Code'.`]],
    ['test', ["AssertionError: expected 'Bad credentials' to equal 'ok'"]],
    ['test', ['--- FAIL: TestFullDisk (0.00s)', '    store_test.go:9: got "No space left on device"']],
    ['test', ['Error: read ECONNRESET', '  1 failing']],
  ])('a %s failure may quote any words (%#)', (kind, output) => {
    const triage = triageText(job(step('./ci.sh', output)));
    expect([triage.kind, triage.runnerFault]).toEqual([kind, undefined]);
  });

  test("only the runner's own message is a fault of the runner", () => {
    const message = 'The runner has received a shutdown signal.';
    const faultIn = (line) => triageText(job(step('./ci.sh', [line]))).runnerFault;
    expect(faultIn(`##[error]${message}`)).toBe(true);
    expect(faultIn(`expected "${message}"`)).toBeUndefined();
    expect(faultIn('curl: (6) Could not resolve host: example.com')).toBeUndefined();
  });
});

test.each([
  [['/app/load.js:3', '  throw new Error(reason);', '  ^', 'Error: no price list', '    at load (load.js:3:9)'], 3],
  [['cart.py:4: error: Name "tax" is not defined', 'Found 1 error in 1 file (checked 3 source files)'], 0],
  [['FAIL: test_sum (tests.CartTest)', 'AssertionError: 3 != 4', 'FAILED (failures=1)', 'All done'], 1],
  [['[INFO] BUILD FAILURE', '[ERROR] Failed to execute goal a:b:1:report on project cart: no such file'], 1],
  [['* What went wrong:', 'Plugin prices is in none of these sources', '* Try:', '> Get more help.'], 1],
  [['checking prices', 'prices.csv is out of order'], 1],
])('leads with the line that states the error (%#)', (output, index) => {
  expect(triageText(job(step('./ci.sh', output))).errors[0]).toBe(output[index]);
});

test.each(['#12 3.456 ', 'web:test: ', 'packages/web test: ', 'api-1  | ', '[gw1] [ 50%] '])(
  'reads through the prefix %j',
  (prefix) => {
    expect(triageText(`${prefix}--- FAIL: TestSum (0.00s)`)).toMatchObject({ kind: 'test', failingTests: ['TestSum'] });
  },
);

test('leaves out the steps before, unless the failed one only passes their result on', () => {
  const earlier = step('./check || echo failed > status', ['error: prices.csv is out of order'], 0);
  expect(triageText(job(earlier, step('test ! -e status', []))).excerpt).toContain('prices.csv');
  expect(triageText(job(earlier, step('go test', ['--- FAIL: TestSum (0.00s)']))).excerpt).not.toContain('prices.csv');
});

describe('framing', () => {
  test('passes over errors in steps that passed, and notes the commit', () => {
    const commit = 'ab'.repeat(20);
    const checkout = step(
      'checkout',
      ['[command]/usr/bin/git log -1 --format=%H', commit, 'Could not resolve host: x'],
      0,
    );
    const triage = triageText(job(checkout, step('go test', ['--- FAIL: TestSum (0.00s)'])));
    expect(triage).toMatchObject({ kind: 'test', failedCommand: 'go test', checkedOutCommit: commit });
    expect(triage.excerpt).not.toContain('resolve host');
  });

  test('blames the job that failed, not those cancelled with it', () => {
    const cancelled = job(step('slow', ['##[error]The operation was canceled.'], 0)).replace(/^(?=.)/gm, 'a\tstep\t');
    const failed = job(step('go test', ['--- FAIL: TestSum (0.00s)'])).replace(/^(?=.)/gm, 'b\tstep\t');
    expect(triageText(cancelled + failed + cancelled)).toEqual(triageText(failed));
  });

  test('keeps the whole of a Travis command that failed mid-script', () => {
    const report = Array.from({ length: 100 }, (_, n) => `row ${n} of the price list is out of order`);
    const log = [
      travisCommand('./setup', chatter(500), 0),
      travisCommand('./check', report, 1),
      travisCommand('./docs', chatter(500), 0),
      travisCommand('cat debug.log', ['cat: debug.log: No such file or directory', ...chatter(500)]),
      'Done. Your build exited with 1.',
    ].join('');
    const triage = triageText(log);
    expect(triage.failedCommand).toBe('./check');
    expect(triage.excerpt).toContain(report.join('\n'));
    expect(triage.excerpt).not.toContain('travis_time');
  });
});

test("gives locations within the repository, the cause's first, and none in dependencies", () => {
  const { locations } = triageText(
    [
      'TypeError: no total at https://shop.example.com:8080',
      '    at sum (/home/runner/work/shop/shop/src/cart.js:4:9)',
      '    at run (/home/runner/work/shop/shop/node_modules/runner/index.js:7:1)',
      '  File "D:\\a\\shop\\shop\\tools\\build.py", line 12, in main',
      '/home/travis/build/org/shop/lib/tax.js',
      '  3:1  error  Unexpected var  no-var',
    ].join('\n'),
  );
  expect(locations).toEqual([
    { path: 'lib/tax.js', line: 3 },
    { path: 'src/cart.js', line: 4 },
    { path: 'tools/build.py', line: 12 },
  ]);
});

test('a signature follows the cause, not the matrix leg', () => {
  const signature = (...output: string[]) => triageText(job(step('make', output))).signature;
  const linux = signature('gcc 12', "/home/runner/work/s/s/cart.c:4:7: error: 'total' undeclared", 'failed after 3.1s');
  expect(signature('gcc 13', "D:\\a\\s\\s\\cart.c:4:9: error: 'total' undeclared", 'failed after 12s')).toBe(linux);
  expect(signature('gcc 12', "/home/runner/work/s/s/cart.c:4:7: error: 'tax' undeclared")).not.toBe(linux);
  expect(signature('--- FAIL: TestSum (0.01s)')).toBe(signature('--- FAIL: TestSum (2.50s)'));
  expect(signature('--- FAIL: TestSum (0.01s)')).not.toBe(signature('--- FAIL: TestTax (0.01s)'));
});
