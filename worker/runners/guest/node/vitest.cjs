const path = require('node:path');
const { claim, describeError } = require('../report.cjs');

const STATUSES = { pass: 'passed', fail: 'failed', run: 'running' };

/** Reads the task tree, which has outlasted several versions of the reporter interface. */
function reporterFor(report) {
  let state;

  function titlesOf(task) {
    if (!task || task.filepath) return [];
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
    },
    onTaskUpdate(updates) {
      for (const [id] of updates) if (state.idMap.has(id)) record(state.idMap.get(id), false);
    },
    onFinished: finish,
    onTestRunEnd: finish,
  };
}

function attach({ program, args }) {
  if (['bench', 'list', 'init'].includes(args[0])) return;
  globalThis[Symbol.for('agent-fix.reporter')] = reporterFor(claim('vitest', program, args));
  const own = args.some((word) => word.startsWith('--reporter')) ? [] : ['--reporter=default'];
  const end = process.argv.includes('--') ? process.argv.indexOf('--') : process.argv.length;
  process.argv.splice(end, 0, ...own, `--reporter=${path.join(__dirname, 'vitest-reporter.mjs')}`);
}

module.exports = { attach };
