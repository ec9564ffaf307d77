// Attaches a reporter if the process turns out to be a runner.
const { realpathSync } = require('node:fs');
const Module = require('node:module');
const { isMainThread } = require('node:worker_threads');

const NODE = [process.execPath, ...process.execArgv];

/** Runners that are known by the script that was started. */
const SCRIPTS = [
  [/\/jest(-cli)?\/bin\/jest\.js$|\/react-scripts\/scripts\/test\.js$/, './jest.cjs'],
  [/\/vitest\/vitest\.mjs$/, './vitest.cjs'],
  [/\/ava\/entrypoints\/cli\.m?js$/, './ava.cjs'],
];
/** Runners that any script may load. */
const LIBRARIES = [
  [/\/node_modules\/mocha\/lib\/mocha\.c?js$/, './mocha.cjs'],
  [/\/node_modules\/tape\/lib\/results\.js$/, './tape.cjs'],
];

function mainScript() {
  try {
    return realpathSync(process.argv[1]);
  } catch {
    return '';
  }
}

/** Read anew each time: older versions of nyc start a script of their own, which then rewrites the arguments. */
function currentCommand() {
  const script = mainScript();
  return { script, program: [...NODE, script], args: process.argv.slice(2) };
}

function watchLibraries() {
  const load = Module.prototype.load;
  Module.prototype.load = function loadAndAttach(file) {
    const result = load.call(this, file);
    const library = LIBRARIES.find(([pattern]) => pattern.test(file));
    if (library && process.env.AGENT_FIX_REPORTS) require(library[1]).attach(currentCommand(), this.exports);
    return result;
  };
}

function observe() {
  const command = currentCommand();
  const { script } = command;
  const known = SCRIPTS.find(([pattern]) => pattern.test(script));
  if (known) return require(known[1]).attach(command);
  // Watching for node:test slows promises a little, which installed tools such as compilers are spared.
  if (!script.includes('/node_modules/')) require('./node-test.cjs').attach(command);
  if (!process.env.AGENT_FIX_PARENT_REPORT) watchLibraries();
}

if (isMainThread) observe();
