// Wraps `go test`: asks for its JSON events, and prints what it would have printed without them.
const { existsSync, readdirSync, readFileSync } = require('node:fs');
const path = require('node:path');
const { claim } = require('../../parts/guest/report.cjs');
const { runChild } = require('../../parts/guest/child.cjs');

const STATUSES = { run: 'running', pass: 'passed', fail: 'failed', skip: 'skipped' };
const PROGRESS_LINE = /^(=== (RUN|PAUSE|CONT|NAME)|PASS\n)/;

const [go, , ...args] = process.argv.slice(2);
const report = claim('go test', ['go', 'test'], args);
const given = (flag) => args.some((word) => new RegExp(`^--?${flag}(=|$)`).test(word));
const [wantsJson, verbose] = [given('json'), given('v')];

function findModule(folder) {
  const file = path.join(folder, 'go.mod');
  if (existsSync(file)) return { folder, name: /^module\s+"?([^\s"]+)/m.exec(readFileSync(file, 'utf8'))?.[1] };
  return folder === '/' ? undefined : findModule(path.dirname(folder));
}

const mainModule = findModule(process.cwd());
const packages = new Map();

/** The events name no files, so each test's is found by its declaration. */
function declarationsIn(name) {
  const files = new Map();
  if (!mainModule || !`${name}/`.startsWith(`${mainModule.name}/`)) return files;
  const folder = path.join(mainModule.folder, name.slice(mainModule.name.length));
  for (const base of existsSync(folder) ? readdirSync(folder) : []) {
    if (!base.endsWith('_test.go')) continue;
    const file = path.join(folder, base);
    for (const [, test] of readFileSync(file, 'utf8').matchAll(/^func (\w+)\(/gm)) files.set(test, file);
  }
  return files;
}

function packageNamed(name) {
  if (!packages.has(name)) packages.set(name, { files: declarationsIn(name), statuses: new Map(), output: new Map() });
  return packages.get(name);
}

function recordTest(unit, name, status, durationMs) {
  const { files, statuses, output } = packageNamed(unit);
  // A failure stands, whatever a repeat under -count reports or a test prints afterwards.
  if (statuses.get(name) === 'failed') return;
  statuses.set(name, status);
  const [selector] = name.split('/');
  const message = status === 'passed' ? undefined : output.get(name);
  const test = { titles: [name], unit, file: files.get(selector), selector };
  report.test(`${unit} ${name}`, { ...test, status, message, durationMs });
}

let buildOutput = '';
/** A panic fails its own test and keeps the package's later ones from running. */
let panicked = false;

function finishPackage(unit, failed) {
  const { statuses, output } = packageNamed(unit);
  const unfinished = [...statuses.keys()].filter((name) => statuses.get(name) === 'running');
  for (const name of unfinished) {
    recordTest(unit, name, 'running');
    if (!wantsJson && !verbose) process.stdout.write(output.get(name) ?? '');
  }
  if (!wantsJson && !verbose) process.stdout.write(output.get(undefined) ?? '');
  if (!failed || unfinished.length > 0 || [...statuses.values()].includes('failed')) return;
  report.test(unit, { titles: [], unit, status: 'unloadable', message: buildOutput + (output.get(undefined) ?? '') });
}

function readEvent({ Action, Package, Test, Output, Elapsed }) {
  if (Action === 'build-output') {
    buildOutput += Output;
    if (!wantsJson) process.stderr.write(Output);
  }
  if (!Package) return;
  const { output } = packageNamed(Package);
  if (Action === 'output') {
    panicked ||= /^panic: .*\[recovered/.test(Output);
    if (verbose && !wantsJson) process.stdout.write(Output);
    if (!PROGRESS_LINE.test(Output)) output.set(Test, `${output.get(Test) ?? ''}${Output}`.slice(-100_000));
  }
  if (!STATUSES[Action] || Test?.startsWith('Benchmark')) return;
  if (!Test) return finishPackage(Package, Action === 'fail');
  recordTest(Package, Test, STATUSES[Action], Elapsed === undefined ? undefined : Elapsed * 1000);
  if (Action === 'fail' && !wantsJson && !verbose) {
    // Without -v, the heading comes before what the test logged.
    process.stdout.write((output.get(Test) ?? '').replace(/^(.*?)^(\s*--- FAIL: [^\n]*\n)/ms, '$2$1'));
  }
}

function readLine(line) {
  if (wantsJson || !line.startsWith('{')) console.log(line);
  if (line.startsWith('{')) return readEvent(JSON.parse(line));
  // Before Go 1.24, a package that does not build gets no event.
  const unbuilt = /^FAIL\s+(\S+) \[(build|setup) failed\]/.exec(line);
  if (unbuilt) finishPackage(unbuilt[1], true);
}

// A cached result is no run. `-C` has to stay first.
const leading = args[0] === '-C' ? 2 : Number(/^-C=/.test(args[0] ?? ''));
const added = [...(wantsJson ? [] : ['-json']), ...(given('count') ? [] : ['-count=1'])];
const words = ['test', ...args.slice(0, leading), ...added, ...args.slice(leading)];
runChild(go, words, { stdout: readLine }).then(() => panicked || report.end());
