// Listens to tape's own events, which a line of TAP printed by a test cannot imitate.
const { inspect } = require('node:util');
const { claim, describeError } = require('../../../parts/guest/report.cjs');

const FRAME = /(?:\(|at )(?:file:\/\/)?(\/[^\n]+?):\d+:\d+\)?$/gm;

function firstProjectFile(stack) {
  const files = [...String(stack).matchAll(FRAME)].map((match) => match[1]);
  return files.find((file) => !file.includes('/node_modules/') && !file.startsWith(__dirname));
}

function describeAssertion({ name, operator, expected, actual, error }) {
  const values = `${operator}: expected ${inspect(expected)}, got ${inspect(actual)}`;
  return [name, values, describeError(error)].join('\n');
}

function attach({ program, args }, Results) {
  const report = claim('tape', program, args);
  const waiting = new Set();
  let slots = 0;
  let began = false;

  function watch(test, parents, file) {
    const slot = ++slots;
    const place = { titles: [...parents, test.name], name: test.name, file };
    let message;
    test.on('prerun', () => {
      began = true;
      waiting.add(test);
      report.test(slot, { ...place, status: 'running' });
    });
    test.on('result', (result) => {
      if (typeof result === 'string' || result.ok || result.todo || result.skip) return;
      message ??= describeAssertion(result);
      report.test(slot, { ...place, status: 'failed', message });
    });
    test.on('end', () => {
      waiting.delete(test);
      const skipped = test._skip || test._todo || !test._cb;
      if (!message) report.test(slot, { ...place, status: skipped ? 'skipped' : 'passed' });
    });
    test.on('test', (subtest) => watch(subtest, place.titles, file));
  }

  const { push } = Results.prototype;
  let harness;
  Results.prototype.push = function (test) {
    harness ??= this;
    if (harness === this) watch(test, [], firstProjectFile(new Error().stack));
    return push.call(this, test);
  };
  process.on('uncaughtExceptionMonitor', (error) => {
    if (began) return;
    const file = firstProjectFile(error?.stack);
    report.test('load', { titles: [], file, status: 'unloadable', message: describeError(error) });
  });
  process.on('exit', () => began && waiting.size === 0 && report.end());
}

module.exports = { attach };
