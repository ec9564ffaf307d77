// Makes each Node process and worker thread wait for its debugger.
const { appendFileSync } = require('node:fs');
const inspector = require('node:inspector');
const { isMainThread, threadId } = require('node:worker_threads');

const LAUNCHER = /\/(npm|npx|pnpm|yarn|corepack|tsc|cross-env|c8|nyc)(-cli|-[\d.]+)?(\.[cm]?js)?$/;
const PROJECT_SCRIPT = /^(file:\/\/)?\/workspace\/(?!(.*\/)?(node_modules|\.yarn)\/)/;
const WAITING = Symbol.for('agent-fix.waiting');
const A_DAY_MS = 86_400_000;
const script = process.argv[1] ?? '';

/** A test must not time out while it is stopped. */
function liftTimeouts() {
  const lift = (given, option) => process.argv.some((word) => given.test(word)) || process.argv.push(option);
  if (/\/(jest|vitest)(\.m?js)?$/.test(script)) lift(/^--test-?timeout/i, `--testTimeout=${A_DAY_MS}`);
  if (/\/_?mocha(\.js)?$/.test(script)) process.argv.push('--timeout=0');
  if (/\/ava$/.test(script)) lift(/^(--timeout|-T)/, '--timeout=1440m');
}

/**
 * A breakpoint in compiled code can be placed only once its source map is known. Only a session in the same thread
 * hears of a script before it runs, so this one pauses there, and the worker resumes when the breakpoints are set.
 */
function pauseBeforeProjectScripts() {
  const session = new inspector.Session();
  session.connect();
  session.post('Debugger.enable');
  session.on('Debugger.scriptParsed', ({ params }) => {
    if (PROJECT_SCRIPT.test(params.url)) session.post('Debugger.pause');
  });
  process.on('exit', () => session.disconnect());
}

function waitForDebugger() {
  if (!inspector.url()) inspector.open(0, '127.0.0.1');
  const { port, pathname } = new URL(inspector.url());
  const words = isMainThread ? process.argv.slice(1, 10) : [`worker thread ${threadId}`];
  const argv = ['node', ...words.map((word) => word.slice(-200))];
  const announcement = { pid: process.pid, port: Number(port), endpoint: pathname, argv };
  globalThis[WAITING] = true;
  appendFileSync(process.env.AGENT_FIX_DEBUG_PIPE, `${JSON.stringify(announcement)}\n`);
  inspector.waitForDebugger();
  delete globalThis[WAITING];
}

/** The parent process of `node --test` has no inspector, and runs none of the project's code. */
function hasInspector() {
  try {
    const session = new inspector.Session();
    session.connect();
    session.disconnect();
    return true;
  } catch {
    return false;
  }
}

if (process.env.AGENT_FIX_DEBUG_PIPE && !LAUNCHER.test(script) && hasInspector()) {
  if (isMainThread) liftTimeouts();
  waitForDebugger();
  pauseBeforeProjectScripts();
}
