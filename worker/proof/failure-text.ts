import { stripVTControlCharacters } from 'node:util';
import { type CheckRun, failuresOf, type TestResult } from '../../src/domain/check-run.ts';
import { oneLine } from '../../src/domain/text.ts';
import type { FailureKind } from '../../src/domain/triage.ts';
import { triageText } from '../triage/triage.ts';
import type { Evidence } from './evidence.ts';

const COMPLAINT = /error|fail|not ok|[✖✗×]|assert|expected|panic|warn|undefined|would reformat|\.\w+:\d+/i;
/** What a wrapper prints whenever the command inside it fails. */
const EPILOGUE = /^(g?make(\[\d+\])?: \*\*\* \[|npm (error|ERR!)|error Command failed|ELIFECYCLE|> )/;
const NETWORK_OR_RIGHTS =
  /\b(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EACCES|EPERM|EROFS|gaierror|ConnectionError|URLError|PermissionError|UnknownHostException)\b|network is unreachable|name resolution|name or service not known|no such host|connection refused|fetch failed|permission denied|operation not permitted|read-only file system|(requires?|needs?|as|must be) root\b/i;
const MISSING_PROGRAM = /command not found|executable file not found|spawn(Sync)? \S+ ENOENT/;

/** The lines of an output that complain, without the numbers that change from run to run. */
export function complaintsIn(output: string): string[] {
  return stripVTControlCharacters(output)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => COMPLAINT.test(line) && !EPILOGUE.test(line))
    .map((line) => line.replace(/0x[\da-f]+|\d+(\.\d+)?/gi, '0').replace(/\s+/g, ' '));
}

/** Whether the check itself, and not a wrapper that echoes its command, names this file. */
export function complainsOf(output: string, path: string): boolean {
  return output.split('\n').some((line) => line.includes(path) && !EPILOGUE.test(line) && !/^\s+at |^\$ /.test(line));
}

export function newComplaints(earlier: CheckRun, later: CheckRun): string[] {
  const known = new Set(complaintsIn(earlier.output));
  return complaintsIn(later.output).filter((line) => !known.has(line));
}

export function sharesComplaint(earlier: CheckRun, later: CheckRun): boolean {
  const complaints = complaintsIn(later.output);
  return complaints.length === 0 || newComplaints(earlier, later).length < complaints.length;
}

/** Whether a test fails for want of the network, of rights or of a program, which no patch can give it. */
export function needsOutsideWorld({ message = '' }: TestResult): boolean {
  return NETWORK_OR_RIGHTS.test(message) || MISSING_PROGRAM.test(message);
}

export function kindOfFailure(run: CheckRun): FailureKind {
  if (run.timedOut) return 'timeout';
  const { kind } = triageText(run.output);
  return run.buildFailed && (kind === 'unknown' || kind === 'test') ? 'compile' : kind;
}

/** Whether the run failed before any test could. */
export function failedToBuild(run: CheckRun): boolean {
  if (run.exitCode === 0 || failuresOf(run).some((test) => test.status === 'failed')) return false;
  return run.buildFailed === true || ['compile', 'type', 'dependency'].includes(kindOfFailure(run));
}

/** The command and its first complaint, to end a sentence with. */
export function describeFailure(run: CheckRun): string {
  const lines = stripVTControlCharacters(run.output).split('\n');
  const complaint = lines.find((line) => complaintsIn(line).length > 0) ?? lines.findLast((line) => line.trim());
  const ending = run.timedOut ? 'ran out of time' : `exits with status ${run.exitCode}`;
  return `"${oneLine(run.command, 120)}" ${ending}${complaint && !run.timedOut ? ` (${oneLine(complaint, 200)})` : ''}`;
}

/** All that the failures said. */
export function failureText({ targets, command }: Evidence): string {
  return [...new Set(targets.map(({ failure }) => failure.message)), command?.run.output].join('\n');
}
