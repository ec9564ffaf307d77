// Listens to AVA's own events, which a line of TAP printed by a test cannot imitate.
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { claim, describeError } = require('../../../parts/guest/report.cjs');

const FILE_FAILURES = ['uncaught-exception', 'unhandled-rejection', 'worker-failed', 'hook-failed', 'internal-error'];

function reportEvent(report, { type, testFile: file, title, skip, todo, knownFailing, err, duration }) {
  const message = err && [describeError(err), ...(err.formattedDetails ?? []).map((part) => part.formatted)].join('\n');
  if (FILE_FAILURES.includes(type) && (err || type !== 'worker-failed')) {
    return report.test(file, { titles: [], file, status: 'unloadable', message });
  }
  // AVA starts a file's tests together, so a selected test counts as running.
  const status = {
    'selected-test': skip || todo ? 'skipped' : 'running',
    'test-passed': knownFailing ? 'skipped' : 'passed',
    'test-failed': 'failed',
  }[type];
  if (!status) return;
  report.test(`${file} ${title}`, { titles: [title], file, selector: title, status, message, durationMs: duration });
}

/** From version 2, AVA's emitter wraps what it passes on. */
function dataOf(event) {
  return event.name && event.data ? event.data : event;
}

async function attach({ script, program, args }) {
  const report = claim('ava', program, args);
  const { default: Api } = await import(pathToFileURL(path.resolve(script, '../../lib/api.js')));
  const { run } = Api.prototype;
  Api.prototype.run = async function (...given) {
    this.on('run', (plan) => dataOf(plan).status.on('stateChange', (event) => reportEvent(report, dataOf(event))));
    const result = await run.apply(this, given);
    report.end();
    return result;
  };
}

module.exports = { attach };
