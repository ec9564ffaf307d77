const { copyFileSync, mkdirSync } = require('node:fs');
const path = require('node:path');
const { claim, describeError, folder } = require('../../../parts/guest/report.cjs');
const { addReporter } = require('./arguments.cjs');

const STATUSES = { pass: 'passed', fail: 'failed', run: 'running' };

/** Reads the task tree, which has outlasted several versions of the reporter interface. */
function reporterFor(report, hideArguments) {
  let state;

  function titlesOf(task) {
    if (!task || task.filepath || (task.tasks && !task.name)) return [];
    return [...titlesOf(task.suite), task.name];
  }

  function record(task, finished) {
    const { state: stage, errors = [], duration } = task.result ?? {};
    const titles = titlesOf(task);
    const place = { titles, file: task.filepath ?? task.file?.filepath, selector: titles.join(' ') || undefined };
    const message = errors.map((error) => [describeError(error), error.diff].join('\n')).join('\n') || undefined;
    if (!task.tasks) {
      if (!stage && !finished) return;
      return report.test(task.id, { ...place, status: STATUSES[stage] ?? 'skipped', message, durationMs: duration });
    }
    if (message) return report.test(task.id, { ...place, selector: undefined, status: 'unloadable', message });
    if (task.filepath) report.test(task.id, { ...place, status: stage === 'run' ? 'loading' : 'loaded' });
  }

  function recordAll(task) {
    record(task, true);
    for (const child of task.tasks ?? []) recordAll(child);
  }

  function finish() {
    for (const file of state.getFiles()) recordAll(file);
    report.end();
  }

  return {
    onInit(context) {
      state = context.state;
      hideArguments();
    },
    onTaskUpdate(updates) {
      for (const [id] of updates) if (state.idMap.has(id)) record(state.idMap.get(id), false);
    },
    onFinished: finish,
    onTestRunEnd: finish,
  };
}

/** Vite may refuse to read a file outside the project, but leaves one under any node_modules to Node.js. */
function placeReporter() {
  const file = path.join(folder, 'node_modules', `reporter-${process.pid}.mjs`);
  mkdirSync(path.dirname(file), { recursive: true });
  copyFileSync(path.join(__dirname, 'vitest-reporter.mjs'), file);
  return file;
}

function attach({ program, args }) {
  if (['bench', 'list', 'init'].includes(args[0])) return;
  const hideArguments = addReporter('--reporter', placeReporter());
  globalThis[Symbol.for('agent-fix.reporter')] = reporterFor(claim('vitest', program, args), hideArguments);
}

module.exports = { attach };
