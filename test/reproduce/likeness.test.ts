import { expect, test } from 'vitest';
import { changesBetween } from '../../worker/replay/control/dependencies.ts';
import { describeFailure } from '../../worker/replay/control/describe.ts';
import { compareWithCi } from '../../worker/replay/control/likeness.ts';
import { isGreen, sameFailure } from '../../worker/replay/control/same-failure.ts';
import { triageText } from '../../worker/replay/log/triage.ts';
import { job, step } from '../triage/logs.ts';

/** `steps` maps each script to its outcome, and `tests` each name to its status. */
function runOf(outcomes, output = '', tests = {}) {
  const steps = Object.entries(outcomes).map(([run, outcome]) => ({ name: run, run, phase: 'check', outcome }));
  const failedStep = steps.find(({ outcome }) => outcome === 'failure');
  return {
    steps,
    failedStep,
    output,
    command: failedStep?.run ?? '',
    exitCode: failedStep ? 1 : 0,
    timedOut: false,
    tests: Object.entries(tests).map(([name, status]) => ({ id: name, name, status })),
  };
}

const ERROR = 'AssertionError: the total is 3, not 4';
const ci = { triage: triageText(job(step('make lint', [], 0), step('make test', ['not ok 1 - adds', ERROR]))) };
const FAILED = { 'make lint': 'success', 'make test': 'failure' };

test.each([
  ['same', runOf(FAILED, ERROR, { adds: 'failed' })],
  ['same', runOf(FAILED, `\x1b[31mAssertionError\x1b[0m: the total is 3, not 4`)],
  ['partly', runOf(FAILED, ERROR, { adds: 'failed', prints: 'failed' })],
  ['partly', runOf(FAILED, 'OSError: no database', { adds: 'failed' })],
  ['passed', runOf(FAILED, ERROR, { adds: 'passed', prints: 'failed' })],
  ['passed', runOf({ 'make test': 'success', 'make docs': 'failure' }, ERROR)],
  ['unreached', runOf({ 'make lint': 'failure', 'make test': 'skipped' }, ERROR)],
  ['unreached', runOf(FAILED, '', { adds: 'skipped', prints: 'failed' })],
  ['unreached', runOf({ 'make test': 'success' }, '', { adds: 'skipped' })],
  ['different', runOf(FAILED, 'ModuleNotFoundError: No module named yaml')],
])("compares a run with CI's log: %s (%#)", (likeness, run) => {
  expect(compareWithCi(run, ci)).toBe(likeness);
});

test('a line that any failure prints does not make two failures the same', () => {
  const failing = (error) => runOf({ make: 'failure' }, `${error}\n1 error generated.\nmake: *** [all] Error 1`);
  const run = failing("/workspace/cart.c:4:7: error: 'total' undeclared");
  expect(sameFailure(run, failing("/tmp/other/cart.c:9:7: error: 'total' undeclared"))).toBe(true);
  expect(sameFailure(run, failing('cart.c:1:9: fatal error: yaml.h: No such file or directory'))).toBe(false);
});

test('a job whose checks did not run is not green', () => {
  expect(isGreen(runOf({ 'make test': 'skipped', 'some/action@v1': 'unreplayable' }))).toBe(false);
  expect(isGreen(runOf({ 'make test': 'success' }))).toBe(true);
});

test('quotes the error, not the source that threw it or what the script echoes', () => {
  const script = 'node load.js || { echo "ERROR: the check failed"; exit 1; }';
  const output = '  (throw new Error(\n  ^\nError: no price list\n    at load (load.js:3:9)\nERROR: the check failed';
  expect(describeFailure(runOf({ [script]: 'failure' }, output))).toMatch(/fails here with `Error: no price list`\.$/);
});

test('an update hides the packages that came and went with it', () => {
  const list = (versions) => Object.entries(versions).map(([name, version]) => ({ name, version }));
  expect(changesBetween(list({ a: '1', b: '1', old: '1' }), list({ a: '2', b: '1', helper: '1' }))).toEqual([
    { name: 'a', from: '1', to: '2' },
  ]);
});

test.each([
  ['  sum_test.go:9: \n  Error Trace: sum_test.go:9\n  Not equal: 1 and 2', 'Not equal: 1 and 2'],
  [
    'def test_sum():\n>       assert total() == 2\nE       assert 1 == 2\n\ntest_sum.py:2: AssertionError',
    'E assert 1 == 2',
  ],
])("a summary passes over what comes before a test's error: %#", (message, error) => {
  const failed = [{ id: 'sum', name: 'sum', status: 'failed', message }];
  expect(describeFailure(runOf({ check: 'failure' }), failed)).toContain(`with \`${error}\``);
});
