// Records the frames at each exception, caught or not, the values in watched functions as they return, and output.
const { frameReader } = require('./frames.cjs');

const MOST_PER_THROW = 6;
const MOST_PER_RETURN = 40;
const MOST_EXCEPTIONS = 2000;
const MOST_WRITES = 5000;

/** The inspector lists a script's locations a thousand at a time. */
function* locationsIn(call, scriptId) {
  let start = { scriptId, lineNumber: 0, columnNumber: 0 };
  for (;;) {
    const locations = call('Debugger.getPossibleBreakpoints', { start })?.locations ?? [];
    if (locations.length === 0) return;
    yield* locations;
    const { lineNumber, columnNumber } = locations.at(-1);
    start = { scriptId, lineNumber, columnNumber: columnNumber + 1 };
    if (locations.length < 1000) return;
  }
}

function start(probe) {
  const { request, session, call, write, scripts } = probe;
  const { describe, describeFrames, placeOf } = frameReader(probe);
  const counts = new Map();
  let last = {};
  const within = (key, most) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key) <= most;

  function watchReturns(script) {
    const watched = request.watch.filter(({ file }) => script.files.includes(file));
    if (watched.length === 0) return;
    for (const { type, ...location } of locationsIn(call, script.id)) {
      const place = type === 'return' && placeOf({ location });
      if (watched.some(({ file, start, end }) => file === place?.file && start <= place.line && place.line <= end)) {
        call('Debugger.setBreakpoint', { location });
      }
    }
  }

  function thrown(callFrames, error) {
    const own = callFrames.find(placeOf);
    if (!own) return;
    if (!within('exceptions', MOST_EXCEPTIONS)) call('Debugger.setPauseOnExceptions', { state: 'none' });
    const place = Object.values(own.location).join();
    // The description holds the stack, so the same one elsewhere is the same error passing outwards.
    if (error.subtype === 'error' && error.description === last.description && place !== last.place) return;
    last = { description: error.description, place };
    if (!within(place, MOST_PER_THROW)) return;
    write({ type: 'snapshot', event: 'exception', title: describe(error), frames: describeFrames(callFrames) });
  }

  function returned(frame, breakpointId) {
    if (!within(breakpointId, MOST_PER_RETURN)) call('Debugger.removeBreakpoint', { breakpointId });
    if (!frame.returnValue) return;
    write({ type: 'snapshot', event: 'return', title: describe(frame.returnValue), frames: describeFrames([frame]) });
  }

  session.on('Debugger.paused', ({ params: { callFrames, hitBreakpoints, reason, data } }) => {
    try {
      if (reason === 'exception' || reason === 'promiseRejection') thrown(callFrames, data);
      else if (hitBreakpoints?.length > 0) returned(callFrames[0], hitBreakpoints[0]);
    } finally {
      call('Debugger.resume');
    }
  });
  let loaded = false;
  scripts.onLoad((script) => {
    // Until the project's code is there, every exception is a tool's own.
    if (!loaded) call('Debugger.setPauseOnExceptions', { state: 'all' });
    loaded = true;
    watchReturns(script);
  });

  for (const stream of [process.stdout, process.stderr]) {
    const original = stream.write;
    stream.write = function recordAndWrite(text, ...rest) {
      const wanted = loaded && typeof text === 'string' && within('writes', MOST_WRITES);
      if (wanted) write({ type: 'output', text: text.slice(0, 2000) });
      return original.call(this, text, ...rest);
    };
  }
}

module.exports = { start };
