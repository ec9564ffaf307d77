// Records the lines that run, from V8's own block coverage.
const FLUSH_MS = 200;

/** Marks each character that ran. Ranges come outermost first, so an inner one overrides what holds it. */
function charactersRun(source, functions) {
  const ran = new Uint8Array(source.length);
  for (const { ranges } of functions) {
    for (const { startOffset, endOffset, count } of ranges) ran.fill(count > 0 ? 1 : 0, startOffset, endOffset);
  }
  return ran;
}

function linesRun(script, source, functions) {
  const ran = charactersRun(source, functions);
  const byFile = new Map();
  let offset = 0;
  for (const [line, text] of source.split('\n').entries()) {
    for (const { index } of text.matchAll(/\w+/g)) {
      const place = ran[offset + index] && script.placeOf(line, index);
      if (place) byFile.set(place.file, (byFile.get(place.file) ?? new Set()).add(place.line));
    }
    offset += text.length + 1;
  }
  return byFile;
}

function start({ call, write, onEnd, scripts }) {
  function flush() {
    for (const { scriptId, functions } of call('Profiler.takePreciseCoverage')?.result ?? []) {
      const script = scripts.withId(scriptId);
      const source = script && call('Debugger.getScriptSource', { scriptId })?.scriptSource;
      if (!source) continue;
      for (const [file, lines] of linesRun(script, source, functions)) {
        write({ type: 'coverage', file, lines: [...lines] });
      }
    }
  }
  call('Profiler.enable');
  call('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  // A process that is killed outright keeps what it had until the last flush.
  setInterval(flush, FLUSH_MS).unref();
  onEnd(flush);
}

module.exports = { start };
