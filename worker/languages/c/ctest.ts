import path from 'node:path/posix';
import { keptOptions, nameFilter, selectorsOf } from '../parts/command-line.ts';
import type { Entry, Report } from '../parts/report.ts';
import type { Runner } from '../parts/runner.ts';

const MAX_LOG_BYTES = 128 * 2 ** 20;
const LOG_PATH = /^(.*)\/Testing\/Temporary\/LastTest(?:_[\d-]+)?\.log$/;
const RULES = {
  flags: /^(-V+|-Q|-j\d+|--(output-on-failure|verbose|extra-verbose|progress|schedule-random))$/,
  dropped: /^(-[RIT]|--(tests-regex|rerun-failed|output-junit|stop-on-failure))$/,
};
const LOGGED_TEST = /^\d+\/\d+ Test: ([^\n]+)\n.*?^Output:\n-+\n(.*?)^<end of output>$/gms;

/** `log` holds each test's output too, so only `failures`, which ctest alone writes, decides what failed. */
function parseCtestLog(log: string, failures: string): Entry[] {
  const failed = new Set(failures.split('\n').map((line) => line.replace(/^\d+:/, '')));
  return [...log.matchAll(LOGGED_TEST)].map(([, name = '', output]) => ({
    titles: [name],
    selector: name,
    ...(failed.has(name) ? { status: 'failed', message: output } : { status: 'passed' }),
  }));
}

export const ctest: Runner = {
  name: 'ctest',
  focus({ program, args }, targets) {
    return [[...program, ...keptOptions(args, RULES), ...nameFilter('-R', selectorsOf(targets))]];
  },
  // `make test` starts ctest by its full path, past any wrapper.
  async collect({ sandbox, written }) {
    const reports: Report[] = [];
    for (const file of written) {
      const [, cwd] = LOG_PATH.exec(file) ?? [];
      if (!cwd) continue;
      const failuresFile = path.join(path.dirname(file), path.basename(file).replace('LastTest', 'LastTestsFailed'));
      const failures = written.includes(failuresFile) ? await sandbox.readFile(failuresFile) : null;
      const entries = parseCtestLog(String(await sandbox.readFile(file, MAX_LOG_BYTES)), String(failures ?? ''));
      const start = { runner: 'ctest', program: ['ctest'], args: ['--output-on-failure'], cwd, env: {} };
      reports.push({ ...start, time: Infinity, entries, ended: true });
    }
    return reports;
  },
};
