// @ts-check
// Writes the report that ../report.ts reads. Each line is written at once, so a crash loses nothing that came before.
const { openSync, writeSync } = require('node:fs');
const path = require('node:path');

// Tests replace these with fakes.
const { stringify } = JSON;
const { now } = Date;

const folder = process.env.AGENT_FIX_REPORTS;
const root = path.resolve(__dirname, '../..');
/** Each of our additions to a variable is one word or list entry that holds a guest path. */
const ADDITION = new RegExp(`[^\\s:]*${root}/[^\\s:]*[\\s:]?`, 'g');

/**
 * Takes our additions out of an environment, so that tests and whatever they start never meet them.
 * @param {NodeJS.ProcessEnv} env
 */
function restore(env) {
  if (env.AGENT_FIX_NODE_OPTIONS) env.NODE_OPTIONS = env.AGENT_FIX_NODE_OPTIONS;
  // The shell notes the program that it started, which was a shim.
  if (env._?.startsWith(root)) env._ = process.execPath;
  const hidden = env.AGENT_FIX_DISGUISE ? /^(AGENT_FIX_|npm_|NODE_TEST_)/ : /^AGENT_FIX_/;
  for (const [name, value = ''] of Object.entries(env)) {
    const own = value.replace(ADDITION, '');
    if (hidden.test(name) || (own === '' && (value !== '' || name === 'NODE_OPTIONS'))) delete env[name];
    else if (own !== value) env[name] = own;
  }
  return env;
}

/**
 * Adds to a report, which another process may have started.
 * @param {string} file
 */
function openReport(file) {
  const descriptor = openSync(file, 'a');
  /** @param {object} line */
  const write = (line) => writeSync(descriptor, `${stringify(line)}\n`);
  return {
    file,
    write,
    /** @param {string} slot @param {object} entry */
    test: (slot, entry) => write({ type: 'test', slot: `${process.pid} ${slot}`, ...entry }),
    end: () => write({ type: 'end' }),
  };
}

/** @param {string} runner @param {string[]} program @param {string[]} args */
function startReport(runner, program, args) {
  const time = now();
  const report = openReport(`${folder}/${time}-${process.pid}.jsonl`);
  report.write({ type: 'start', runner, program, args, cwd: process.cwd(), env: restore({ ...process.env }), time });
  return report;
}

/**
 * Starts a report and stops observing, so that runners which the tests start are left alone.
 * @type {typeof startReport}
 */
function claim(runner, program, args) {
  const report = startReport(runner, program, args);
  restore(process.env);
  return report;
}

/** @param {{ message?: unknown, stack?: unknown } | null | undefined} error Or whatever else was thrown. */
function describeError(error) {
  if (error === undefined || error === null) return undefined;
  const message = String(error.message || error);
  const stack = String(error.stack || '');
  return stack.includes(message) ? stack : `${message}\n${stack}`.trim();
}

module.exports = { claim, describeError, folder, openReport, restore, startReport };
