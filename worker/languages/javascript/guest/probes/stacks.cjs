// Records where a process is stuck: the stack if it is busy, and the promises that have not settled if it is idle.
const { promiseHooks } = require('node:v8');
const { isMainThread, Worker } = require('node:worker_threads');
const { frameReader } = require('./frames.cjs');

const MOST_PENDING = 10_000;
const MOST_REPORTED = 40;

function callSites() {
  const { prepareStackTrace } = Error;
  const holder = {};
  Error.prepareStackTrace = (_error, sites) => sites;
  Error.captureStackTrace(holder, callSites);
  const sites = holder.stack;
  Error.prepareStackTrace = prepareStackTrace;
  return Array.isArray(sites) ? sites : [];
}

function watchPromises({ request, write, onEnd, scripts }) {
  const pending = new Map();
  function frameOf(site) {
    const place = scripts.withUrl(site.getFileName() ?? '')?.placeOf(site.getLineNumber() - 1, site.getColumnNumber());
    return place && !site.isAsync() ? [{ ...place, name: site.getFunctionName() ?? '', locals: [] }] : [];
  }
  function init(promise, parent) {
    // A promise with a parent only waits for that one, and the kind that `await` makes never reports its end.
    const frames = pending.size < MOST_PENDING && !parent ? callSites().flatMap(frameOf) : [];
    if (frames.length > 0) pending.set(promise, frames);
  }
  function report() {
    for (const frames of [...pending.values()].reverse().slice(0, MOST_REPORTED)) {
      write({ type: 'snapshot', event: 'waiting', title: 'promise never settled, made at', frames });
    }
    pending.clear();
  }
  // Tracing every promise of a test runner as it starts would take longer than the test.
  let watching = false;
  scripts.onLoad(() => {
    if (!watching) promiseHooks.createHook({ init, settled: (promise) => pending.delete(promise) });
    watching = true;
  });
  setTimeout(report, Math.max(0, request.at - Date.now())).unref();
  onEnd(report);
}

function start(probe) {
  const { request, session, call, write } = probe;
  const { describeFrames } = frameReader(probe);
  session.on('Debugger.paused', ({ params: { callFrames } }) => {
    const frames = describeFrames(callFrames);
    if (frames.length > 0) write({ type: 'snapshot', event: 'waiting', title: 'main thread', frames });
    call('Debugger.resume');
  });
  watchPromises(probe);
  if (isMainThread) new Worker(`${__dirname}/interrupt.cjs`, { workerData: request.at, env: {}, execArgv: [] }).unref();
}

module.exports = { start };
