// Loaded into every Node.js process beneath a probed command. It inspects the process from within, so it needs no
// port, and writes the records that ../../probe.ts reads. Each is written at once, so a kill loses nothing.
const { openSync, readFileSync, writeSync } = require('node:fs');
const { Session } = require('node:inspector');
const path = require('node:path');
const { threadId } = require('node:worker_threads');
const { trackScripts } = require('./scripts.cjs');

const MODES = { coverage: './coverage.cjs', values: './values.cjs', stacks: './stacks.cjs' };
/** These run the project's code only in other processes or threads, and a probe would slow them. */
const LAUNCHER = /(^|\/)(npm|npx|yarn|pnpm|corepack|tsc|vitest)(-cli)?(\.[cm]?js)?$/;

// Tests replace these with fakes.
const { stringify } = JSON;
const { now } = Date;

/** Test runners and tests end their child processes with a signal. */
function onEnd(listener) {
  process.on('exit', listener);
  process.once('SIGTERM', () => {
    listener();
    if (process.listenerCount('SIGTERM') === 0) process.kill(process.pid, 'SIGTERM');
  });
}

function start(requestFile) {
  const request = JSON.parse(readFileSync(requestFile, 'utf8'));
  const records = openSync(`${path.dirname(requestFile)}/${process.pid}-${threadId}.jsonl`, 'a');
  const name = [path.basename(process.argv[1] ?? 'node'), ...process.argv.slice(2)].join(' ').slice(0, 80);
  const session = new Session();
  session.connect();

  /** A session in the same thread answers before `post` returns. A refusal gives undefined. */
  function call(method, parameters) {
    let answer;
    session.post(method, parameters, (_error, result) => {
      answer = result;
    });
    return answer;
  }
  function write(record) {
    writeSync(records, `${stringify({ ...record, time: now(), pid: process.pid, process: name })}\n`);
  }
  const probe = { request, session, call, write, onEnd };
  require(MODES[request.mode]).start({ ...probe, scripts: trackScripts(probe) });
  call('Debugger.enable');
}

// The process of `node --test` that only starts the others has no inspector.
const isLauncher = threadId === 0 && (LAUNCHER.test(process.argv[1] ?? '') || process.execArgv.includes('--test'));
if (process.env.AGENT_FIX_PROBE && !isLauncher) start(process.env.AGENT_FIX_PROBE);
