const { claim, describeError } = require('../../../parts/guest/report.cjs');
const { addReporter } = require('./arguments.cjs');

let report;
let hideArguments;

function attach({ program, args }) {
  // Create React App's script hands its arguments to jest in this same process.
  hideArguments = addReporter('--reporters', __filename);
  report = claim('jest', program, args);
}

function identify(file, { ancestorTitles, title, fullName }) {
  return { titles: [...ancestorTitles, title], name: fullName, file, selector: fullName };
}

function outcomeOf({ status, failureMessages, duration }) {
  if (status !== 'passed' && status !== 'failed') return { status: 'skipped' };
  return { status, message: failureMessages.join('\n') || undefined, durationMs: duration ?? undefined };
}

/** Reports each test as it happens, in case of a crash, and then replaces that with the file's final results. */
class Reporter {
  constructor() {
    this.provisional = new Map();
    hideArguments();
  }

  note(file, test, outcome) {
    const slot = `${file} ${test.fullName}`;
    this.provisional.get(file)?.add(slot);
    report.test(slot, { ...identify(file, test), ...outcome });
  }

  onTestFileStart({ path }) {
    this.provisional.set(path, new Set([path]));
    report.test(path, { titles: [], file: path, status: 'loading' });
  }

  onTestCaseStart({ path }, test) {
    if (test.mode !== 'skip' && test.mode !== 'todo') this.note(path, test, { status: 'running' });
  }

  onTestCaseResult({ path }, test) {
    this.note(path, test, outcomeOf(test));
  }

  onTestFileResult({ path, context }, { testResults, testExecError, failureMessage }) {
    const workerDied = testExecError && testResults.length === 0;
    for (const slot of workerDied ? [] : (this.provisional.get(path) ?? [])) {
      report.test(slot, { titles: [], status: 'loaded' });
    }
    testResults.forEach((test, index) => {
      report.test(`${context.config.id} ${path} ${index}`, { ...identify(path, test), ...outcomeOf(test) });
    });
    if (!testExecError) return;
    const message = failureMessage || describeError(testExecError);
    report.test(path, { titles: [], file: path, status: 'unloadable', message });
  }

  onRunComplete() {
    report.end();
  }
}

module.exports = Reporter;
module.exports.attach = attach;
