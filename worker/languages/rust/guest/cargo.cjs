// Wraps `cargo test`. Cargo starts each test binary through cargo-binary.cjs, which reports that binary's tests.
const path = require('node:path');
const { stripVTControlCharacters } = require('node:util');
const { claim } = require('../../parts/guest/report.cjs');
const { runChild } = require('../../parts/guest/child.cjs');

const DOC_RESULT = /^test ((\S+) - (.*?) ?\(line \d+\)(.*)) \.\.\. (ok|FAILED|ignored)/;
const STATUSES = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };

const [cargo, ...words] = process.argv.slice(2);
const afterTest = words.findIndex((word) => word === 'test' || word === 't') + 1;
const [before, args] = [words.slice(0, afterTest), words.slice(afterTest)];
const report = claim('cargo test', ['cargo', ...before], args);

const docTests = new Map();
let crate = '';
let section;
let errors = '';

// rustdoc runs each example in a process of its own and keeps its output, so these lines are rustdoc's.
function readOutput(line) {
  console.log(line);
  const result = DOC_RESULT.exec(line);
  if (result && !docTests.has(result[1])) docTests.set(result[1], { result, message: '' });
  const heading = /^---- (.*) stdout ----$/.exec(line);
  if (heading || line === 'failures:') section = docTests.get(heading?.[1]);
  else if (section) section.message += `${line}\n`;
}

function reportDocTests() {
  const lineOf = (name) => Number(/\(line (\d+)\)/.exec(name)[1]);
  const inSourceOrder = [...docTests].sort(([first], [second]) => lineOf(first) - lineOf(second));
  for (const [name, { result, message }] of inSourceOrder) {
    const [, , file, item, mode, outcome] = result;
    const status = STATUSES[outcome];
    const test = { titles: [file, item + mode], name, file: path.resolve(file), selector: item.split(' ')[0] || file };
    report.test(name, { ...test, unit: 'doc --doc', status, message: message || undefined });
  }
}

function readErrors(line) {
  console.error(line);
  const plain = stripVTControlCharacters(line);
  if (errors || /^error/.test(plain)) errors = `${errors}${plain}\n`.slice(0, 6000);
  crate = /^error: could not compile `([^`]+)`/.exec(plain)?.[1] ?? crate;
}

const runner = JSON.stringify(['sh', path.join(__dirname, 'cargo-runner.sh'), process.execPath, report.file]);
const added = ['--config', `target.'cfg(all())'.runner=${runner}`];
if (!args.includes('--no-fail-fast')) added.push('--no-fail-fast');

runChild(cargo, [...before, ...added, ...args], { stdout: readOutput, stderr: readErrors }).then(() => {
  reportDocTests();
  if (crate) report.test(crate, { titles: [], unit: crate, status: 'unloadable', message: errors });
  report.end();
});
