// Runs one test binary. Results come from libtest's log file, which nothing that a test prints can reach.
const { spawnSync } = require('node:child_process');
const { existsSync, readFileSync } = require('node:fs');
const { availableParallelism } = require('node:os');
const path = require('node:path');
const { openReport, restore } = require('../../parts/guest/report.cjs');
const { runChild } = require('../../parts/guest/child.cjs');

const POLL_MS = 50;
const STATUSES = { ok: 'passed', failed: 'failed', ignored: 'skipped' };

const [reportFile, binary, ...args] = process.argv.slice(2);
const report = openReport(reportFile);
const logFile = `${reportFile}.${process.pid}.log`;
restore(process.env);

/** The crate's source files, root first. The compiler lists them relative to the workspace, at or above this folder. */
function readSources() {
  const [rule] = readFileSync(`${binary}.d`, 'utf8').split('\n');
  const listed = rule.slice(rule.indexOf(': ') + 2).split(/(?<!\\) /);
  const names = listed.map((name) => name.replaceAll('\\ ', ' ')).filter((name) => name.endsWith('.rs'));
  let root = process.cwd();
  while (root !== '/' && !existsSync(path.resolve(root, names[0]))) root = path.dirname(root);
  const files = names.map((name) => path.resolve(root, name)).filter(existsSync);
  return files.map((file) => ({ file, text: readFileSync(file, 'utf8') }));
}

/** The option by which cargo selects this binary. */
function targetOption(rootFile) {
  const relative = path.relative(process.cwd(), rootFile);
  const [, folder, name = ''] = /^(tests|examples|benches|src\/bin)\/([^/]+?)(\/main)?\.rs$/.exec(relative) ?? [];
  const option = { tests: '--test', examples: '--example', benches: '--bench', 'src/bin': '--bin' }[folder];
  if (option && path.basename(binary).startsWith(`${name.replaceAll('-', '_')}-`)) return `${option}=${name}`;
  if (path.basename(relative) === 'lib.rs') return '--lib';
  return relative === 'src/main.rs' ? '--bins' : '--tests';
}

const sources = readSources();
const unit = `${process.env.CARGO_PKG_NAME} ${targetOption(sources[0]?.file ?? '')}`;

function fileOf(name) {
  const modules = name.split('::');
  const declaration = `fn ${modules.pop()}(`;
  const declaring = sources.filter(({ text }) => text.includes(declaration));
  const depth = ({ file }) => file.split(/[/.]/).filter((part) => modules.includes(part)).length;
  return (declaring.sort((first, second) => depth(second) - depth(first))[0] ?? sources[0])?.file;
}

function record(name, status, message) {
  report.test(name, { titles: [name], file: fileOf(name), unit, selector: name, status, message });
}

const listing = spawnSync(binary, [...args, '--list'], { encoding: 'utf8', maxBuffer: 2 ** 28 }).stdout ?? '';
const unfinished = new Set([...listing.matchAll(/^(.+): test$/gm)].map((match) => match[1]));
const askedThreads = /--test-threads[= ](\d+)/.exec(args.join(' '))?.[1] ?? process.env.RUST_TEST_THREADS;
const threads = Number(askedThreads) || availableParallelism();
const begun = new Set();
const failed = [];
let consumed = 0;

function readLog() {
  const text = existsSync(logFile) ? readFileSync(logFile, 'utf8') : '';
  const end = text.lastIndexOf('\n') + 1;
  // An outcome can carry a reason of several lines. The name comes last.
  for (const entry of text.slice(consumed, end).split(/^(?=(?:ok|failed|ignored)[ :])/m)) {
    const [, outcome, name] = /^(ok|failed|ignored).* (\S+)\n$/s.exec(entry) ?? [];
    if (!unfinished.delete(name)) continue;
    record(name, STATUSES[outcome]);
    if (outcome === 'failed') failed.push(name);
  }
  consumed = end;
  // libtest starts tests in the order of its listing, one for each thread.
  for (const name of [...unfinished].slice(0, threads)) {
    if (!begun.has(name)) record(name, 'running');
    begun.add(name);
  }
}

const messages = new Map();
let section;

function readOutput(line) {
  console.log(line);
  const heading = /^---- (.*) stdout ----$/.exec(line);
  if (heading || line === 'failures:') section = heading?.[1];
  else if (section) messages.set(section, `${messages.get(section) ?? ''}${line}\n`.slice(-6000));
}

function readErrors(line) {
  if (!line.includes('`--logfile` is deprecated')) console.error(line);
}

readLog();
const poll = setInterval(readLog, POLL_MS);
runChild(binary, ['--logfile', logFile, ...args], { stdout: readOutput, stderr: readErrors }).then(({ signal }) => {
  clearInterval(poll);
  readLog();
  for (const name of failed) record(name, 'failed', messages.get(name)?.trim());
  if (signal) process.kill(process.pid, signal);
});
