// Listens to node:test's event stream in the process that runs the tests. A `--test-reporter` gets the same events
// later and in another process, and so never learns which test was in an endless loop or called process.exit().
const { createHook } = require('node:async_hooks');
const path = require('node:path');
const { claim, describeError, openReport, restore, startReport } = require('../../../parts/guest/report.cjs');

function outcomeOf({ skip, todo, details }, passed) {
  const durationMs = details.duration_ms;
  if (skip || todo || skip === '' || todo === '') return { status: 'skipped' };
  if (passed) return { status: 'passed', durationMs };
  return { status: 'failed', durationMs, message: describeError(details.error.cause || details.error) };
}

function reportTests(stream, report, script, suites) {
  const dequeued = [];
  const announced = [];
  const running = new Map();
  let slots = 0;

  const isSuite = (name, nesting) => suites.some((suite) => suite.name === name && suite.nesting === nesting);
  const placeOf = ({ name, nesting, line, column }) => [nesting, line, column, name].join();
  // A subtest exists only while its parent runs, so the filter has to name the outermost test.
  const identify = (titles, data) => ({
    titles,
    file: script || data.file,
    selector: titles.find((title, nesting) => !isSuite(title, nesting)),
  });

  stream.on('test:dequeue', (data) => {
    dequeued.splice(data.nesting, Infinity, data.name);
    if (isSuite(data.name, data.nesting)) return;
    running.set(placeOf(data), [...(running.get(placeOf(data)) || []), ++slots]);
    report.test(slots, { ...identify([...dequeued], data), status: 'running' });
  });
  stream.on('test:start', (data) => announced.splice(data.nesting, Infinity, data.name));

  function finish(data, passed) {
    const test = identify([...announced.slice(0, data.nesting), data.name], data);
    const outcome = outcomeOf(data, passed);
    const slot = running.get(placeOf(data))?.shift() ?? ++slots;
    if (data.details.type !== 'suite') return report.test(slot, { ...test, ...outcome });
    const brokeItself = outcome.status === 'failed' && data.details.error.failureType !== 'subtestsFailed';
    if (brokeItself) report.test(slot, { ...test, ...outcome, status: 'unloadable' });
  }
  stream.on('test:pass', (data) => finish(data, true));
  stream.on('test:fail', (data) => finish(data, false));
}

/** `node --test` reports a file by name when it has no tests of its own, or fails outside them. */
function reportFiles(stream, report, files) {
  const errors = new Map();
  stream.on('test:stderr', ({ file, message }) => {
    errors.set(path.resolve(file), `${errors.get(path.resolve(file)) || ''}${message}`.slice(-6000));
  });
  function finish(data, status) {
    if (data.nesting > 0 || !files.some((file) => file.name === data.name)) return;
    const file = path.resolve(data.name);
    const message = status === 'passed' ? undefined : errors.get(file) || describeError(data.details.error);
    report.test(file, { titles: [], file, status, message });
  }
  stream.on('test:pass', (data) => finish(data, 'passed'));
  stream.on('test:fail', (data) => finish(data, 'unloadable'));
}

function attach({ script }) {
  const parentReport = process.env.AGENT_FIX_PARENT_REPORT;
  if (parentReport) restore(process.env);
  const groups = { Suite: [], FileTest: [] };
  let root;
  let listening = false;

  function listen(first) {
    listening = true;
    if (parentReport) return reportTests(root.reporter, openReport(parentReport), script, groups.Suite);
    if (!process.env.AGENT_FIX_REPORTS) return;
    const startsChildren = first.constructor.name === 'FileTest';
    const report = (startsChildren ? startReport : claim)('node:test', [process.execPath], process.execArgv);
    root.reporter.on('test:plan', ({ nesting }) => nesting === 0 && report.end());
    if (!startsChildren) {
      return reportTests(root.reporter, report, process.execArgv.includes('--test') ? '' : script, groups.Suite);
    }
    process.env.AGENT_FIX_PARENT_REPORT = report.file;
    reportFiles(root.reporter, report, groups.FileTest);
  }

  // Every test is an async resource. The first is the root, whose stream exists by the time the second is made.
  createHook({
    init(_id, type, _trigger, test) {
      if (type !== 'Test') return;
      groups[test.constructor.name]?.push(test);
      if (!root) root = test;
      else if (!listening && root.reporter) listen(test);
    },
  }).enable();
}

module.exports = { attach };
