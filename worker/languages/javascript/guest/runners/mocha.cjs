const { claim, describeError } = require('../../../parts/guest/report.cjs');

function titlesOf(test) {
  return test.titlePath ? test.titlePath() : [test.fullTitle()];
}

function reportLoading(mocha, report) {
  let loading;
  mocha.suite.on('pre-require', (_context, file) => {
    loading = file;
    if (file) report.test(file, { titles: [], file, status: 'loading' });
  });
  mocha.suite.on('post-require', (_context, file) => report.test(file, { titles: [], status: 'loaded' }));
  return (error) => {
    report.test(loading, { titles: [], file: loading, status: 'unloadable', message: describeError(error) });
    throw error;
  };
}

function reportTests(runner, report) {
  const slots = new Map();
  let latest = 0;

  // A retry is a copy of its test. An error can name a test long after it has passed.
  function slotOf(runnable) {
    if (!slots.has(runnable)) slots.set(runnable, runnable.currentRetry() > 0 ? latest : ++latest);
    return slots.get(runnable);
  }

  function record(test, status, error) {
    const name = test.fullTitle();
    const place = { titles: titlesOf(test), name, file: test.file, selector: name };
    report.test(slotOf(test), { ...place, status, message: describeError(error), durationMs: test.duration });
  }

  function recordHook(hook, error) {
    const guarded = hook.ctx?.currentTest;
    if (guarded && /^"(before|after) each"/.test(hook.title)) return record(guarded, 'failed', error);
    const place = { titles: titlesOf(hook), name: hook.fullTitle(), file: hook.file };
    report.test(slotOf(hook), { ...place, status: 'unloadable', message: describeError(error) });
  }

  runner.on('test', (test) => record(test, 'running'));
  runner.on('pass', (test) => record(test, 'passed'));
  runner.on('pending', (test) => record(test, 'skipped'));
  runner.on('fail', (test, error) => (test.type === 'hook' ? recordHook(test, error) : record(test, 'failed', error)));
  runner.on('end', () => report.end());
}

function attach({ program, args }, exported) {
  const { prototype } = exported.default ?? exported;
  const { run, loadFiles, loadFilesAsync } = prototype;
  let first;

  // The first instance to load or run is the project's. Any later one belongs to a test.
  function observed(mocha) {
    if (!first && process.env.AGENT_FIX_REPORTS) {
      const report = claim('mocha', program, args);
      first = { mocha, report, failLoading: reportLoading(mocha, report) };
    }
    return first?.mocha === mocha;
  }

  prototype.loadFiles = function (...given) {
    if (!observed(this)) return loadFiles.apply(this, given);
    try {
      return loadFiles.apply(this, given);
    } catch (error) {
      return first.failLoading(error);
    }
  };
  if (loadFilesAsync) {
    prototype.loadFilesAsync = function (...given) {
      if (!observed(this)) return loadFilesAsync.apply(this, given);
      return loadFilesAsync.apply(this, given).catch(first.failLoading);
    };
  }
  prototype.run = function (...given) {
    if (!observed(this)) return run.apply(this, given);
    const runner = run.apply(this, given);
    reportTests(runner, first.report);
    return runner;
  };
}

module.exports = { attach };
