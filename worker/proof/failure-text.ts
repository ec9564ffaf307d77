import { stripVTControlCharacters } from 'node:util';
import { type CheckRun, failuresOf, type TestResult } from '../../src/domain/check-run.ts';
import { oneLine } from '../../src/domain/text.ts';
import type { FailureKind } from '../../src/domain/triage.ts';
import { triageText } from '../replay/log/triage.ts';
import type { Evidence } from './evidence.ts';

const COMPLAINT = /error|fail|not ok|[✖✗×]|assert|expected|panic|warn|undefined|would reformat|\.\w+:\d+/i;
/** What a wrapper prints whenever the command inside it fails. */
const EPILOGUE = /^(g?make(\[\d+\])?: \*\*\* \[|npm (error|ERR!)|error Command failed|ELIFECYCLE|> )/;
const NETWORK_OR_RIGHTS =
  /\b(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EACCES|EPERM|EROFS|gaierror|ConnectionError|URLError|PermissionError|UnknownHostException)\b|network is unreachable|name resolution|name or service not known|no such host|connection refused|fetch failed|permission denied|operation not permitted|read-only file system|(requires?|needs?|as|must be) root\b/i;
const MISSING_PROGRAM = /command not found|executable file not found|spawn(Sync)? \S+ ENOENT/;
const MISSING_SOURCE = /No rule to make target|Cannot find source file/;
const NAMES_LINTER = /lint|fmt\b|format|prettier|style|\bvet\b/i;
const NAMES_TESTS = /\btests?\b(?! -)/;

/** Whether a failure of this kind comes from reading the code, and not from running it. */
export function isStatic(kind: FailureKind | undefined): boolean {
  return ['lint', 'format', 'type', 'compile', 'dependency'].includes(kind ?? '');
}

/** The lines of an output that complain, without the numbers that change from run to run. */
export function complaintsIn(output: string): string[] {
  return stripVTControlCharacters(output)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => COMPLAINT.test(line) && !EPILOGUE.test(line))
    .map((line) => line.replace(/0x[\da-f]+|\d+(\.\d+)?/gi, '0').replace(/\s+/g, ' '));
}

/** The lines in which the check itself, and not a wrapper that echoes its command, names this file. */
export function linesNaming(output: string, path: string): string[] {
  return output.split('\n').filter((line) => line.includes(path) && !EPILOGUE.test(line) && !/^\s+at |^\$ /.test(line));
}

export function complainsOf(output: string, path: string): boolean {
  return linesNaming(output, path).length > 0;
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

/** A project's own linter prints nothing that gives it away, but is called by its name. */
function ranLinter({ command, output }: CheckRun, testsReport: boolean): boolean {
  const script = output.match(/^> .*/gm)?.at(-1) ?? command;
  return NAMES_LINTER.test(script) && (testsReport || !NAMES_TESTS.test(script));
}

/** `testsReport` says that the check's tests give a report when they run, so that a failure without one is not theirs. */
export function kindOfFailure(run: CheckRun, testsReport = false): FailureKind {
  if (run.timedOut) return 'timeout';
  const { kind } = triageText(run.output);
  if (kind !== 'unknown' && kind !== 'test') return kind;
  if (run.buildFailed || MISSING_SOURCE.test(run.output)) return 'compile';
  return failuresOf(run).length === 0 && ranLinter(run, testsReport) ? 'lint' : kind;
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
