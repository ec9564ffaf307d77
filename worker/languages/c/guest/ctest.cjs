// Wraps `ctest`. Its progress lines stand in until it ends, and then its JUnit report replaces them.
const { existsSync, readFileSync } = require('node:fs');
const { spawnSync } = require('node:child_process');
const { claim } = require('../../parts/guest/report.cjs');
const { runChild } = require('../../parts/guest/child.cjs');

const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const STATUSES = { run: 'passed', fail: 'failed', notrun: 'skipped', disabled: 'skipped' };

const [ctest, ...args] = process.argv.slice(2);
const report = claim('ctest', ['ctest'], args);
const running = new Set();

function record(name, status, message) {
  report.test(name, { titles: [name], selector: name, status, message });
}

function readProgress(line) {
  console.log(line);
  const started = /^ +Start +\d+: (.+)$/.exec(line)?.[1];
  if (started) {
    running.add(started);
    record(started, 'running');
  }
  // A failed test's output is shown only after its own line, so it cannot come first with a false one.
  const [, name, outcome] = /^ *\d+\/\d+ Test +#\d+: (.+?) \.*\s*(Passed|\*\*\*.*?) +[\d.]+ sec$/.exec(line) ?? [];
  if (running.delete(name)) record(name, outcome === 'Passed' ? 'passed' : 'failed');
}

function unescaped(text) {
  return text.replace(/&(amp|lt|gt|quot|apos);/g, (_whole, name) => ENTITIES[name]);
}

function readJunit(file) {
  const cases = readFileSync(file, 'utf8').matchAll(/<testcase name="([^"]*)"[^>]* status="(\w+)">(.*?)<\/testcase>/gs);
  for (const [, name, state, body] of cases) {
    const output = unescaped(/<system-out>(.*)<\/system-out>/s.exec(body)?.[1] ?? '');
    const status = body.includes('message="Unable to find executable"') ? 'unloadable' : STATUSES[state];
    record(unescaped(name), status, status === 'passed' ? undefined : output);
  }
}

const junit = `${report.file}.xml`;
const canWriteJunit = spawnSync(ctest, ['--help']).stdout.includes('--output-junit');
const added = canWriteJunit && !args.includes('--output-junit') ? ['--output-junit', junit] : [];
runChild(ctest, [...added, ...args], { stdout: readProgress }).then(() => {
  if (existsSync(junit)) readJunit(junit);
  report.end();
});
