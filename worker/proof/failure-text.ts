import { isDeepStrictEqual, stripVTControlCharacters } from 'node:util';
import { type CheckRun, failuresOf, type TestResult } from '../../src/domain/check-run.ts';
import { clip, oneLine } from '../../src/domain/text.ts';
import type { FailureKind } from '../../src/domain/triage.ts';
import { errorsOf } from '../replay/control/same-failure.ts';
import { triageText } from '../replay/log/triage.ts';
import type { Evidence } from './evidence.ts';
import { namesOf } from './remarks.ts';

const COMPLAINT = /error|fail|not ok|[✖✗×]|assert|expected|panic|warn|undefined|would reformat|\.\w+:\d+/i;
/** What a wrapper prints whenever the command inside it fails. */
const EPILOGUE = /^(g?make(\[\d+\])?: \*\*\* \[|npm (error|ERR!)|error Command failed|ELIFECYCLE|> )/;
const WARNING = /^\W*(\S+ )?\w*warn/i;
const FOREIGN_FRAME = /^\s+at .*(node:|node_modules)/;
const MOST_EXCERPTED_TESTS = 4;
const EXCERPT_CHARACTERS = 2400;
const ENDING_LINES = 30;
const MISSING_SOURCE = /No rule to make target|Cannot find source file/;
const NAMES_LINTER = /lint|fmt\b|format|prettier|style|\bvet\b/i;
const NAMES_TESTS = /\btests?\b(?! -)/;

/** Whether a failure of this kind comes from reading the code, and not from running it. */
export function isStatic(kind: FailureKind | undefined): boolean {
  return ['lint', 'format', 'type', 'compile', 'dependency'].includes(kind ?? '');
}

/** The lines of an output, without wrappers' own and without the numbers that change from run to run. */
function steadyLines(output: string): string[] {
  return stripVTControlCharacters(output)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !EPILOGUE.test(line))
    .map((line) => line.replace(/0x[\da-f]+|\d+(\.\d+)?/gi, '0').replace(/\s+/g, ' '));
}

export function complaintsIn(output: string): string[] {
  return steadyLines(output).filter((line) => COMPLAINT.test(line));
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

/** Whether `later` says nothing that `earlier` did not. Output with no line that reads as a complaint is taken whole. */
export function addsNoComplaint(earlier: CheckRun, later: CheckRun): boolean {
  if (complaintsIn(later.output).length > 0) return newComplaints(earlier, later).length === 0;
  const known = new Set(steadyLines(earlier.output));
  return steadyLines(later.output).every((line) => known.has(line));
}

/** The complaints from the last line that names a refused host, if the command ended soon after that. */
function complaintsSinceRefusal({ output, network }: CheckRun): string[] {
  const ending = output.trimEnd().split('\n').slice(-ENDING_LINES);
  const at = ending.findLastIndex((line) => network.refused.some((name) => line.includes(name.replace(/:\d+$/, ''))));
  return at === -1 ? [] : complaintsIn(ending.slice(at).join('\n'));
}

/** Both got as far as a host that the proxy refused, and ended alike there. What they printed on the way may differ. */
export function endAtSameRefusal(one: CheckRun, other: CheckRun): boolean {
  const ending = complaintsSinceRefusal(one);
  return (
    ending.length > 0 && failuresOf(other).length === 0 && isDeepStrictEqual(ending, complaintsSinceRefusal(other))
  );
}

export function failAlike(one: TestResult, other: TestResult): boolean {
  return one.status === other.status && complaintsIn(one.message ?? '')[0] === complaintsIn(other.message ?? '')[0];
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

/** The lines that say why a run failed: its failing tests' own words, or else the telling part of its output. */
export function excerptOf(run: CheckRun): string {
  const said = failuresOf(run)
    .slice(0, MOST_EXCERPTED_TESTS)
    .map(({ name, message = '' }) => {
      const lines = message.split('\n').filter((line) => line.trim() !== '' && !FOREIGN_FRAME.test(line));
      return clip([name, ...lines].join('\n'), EXCERPT_CHARACTERS / 2);
    });
  const text = said.join('\n\n') || triageText(run.output).excerpt || stripVTControlCharacters(run.output);
  return clip(text.trim(), EXCERPT_CHARACTERS);
}

/** The command and what failed in it, to end a sentence with. A warning is not quoted as the cause. */
export function describeFailure(run: CheckRun): string {
  const command = `"${oneLine(run.command, 120)}"`;
  if (run.timedOut) return `${command} ran out of time`;
  const lines = (triageText(run.output).excerpt || stripVTControlCharacters(run.output))
    .split('\n')
    .filter((line) => line.trim() !== '' && !EPILOGUE.test(line.trim()));
  const complaints = lines.filter((line) => complaintsIn(line).length > 0);
  const stated = errorsOf(run.output).filter((line) => complaintsIn(line).length > 0);
  const cause = [...stated, ...complaints].find((line) => !WARNING.test(line)) ?? lines.at(-1);
  const detail = failuresOf(run).length > 0 ? `${namesOf(failuresOf(run))} failed` : oneLine(cause ?? '', 200);
  return `${command} exits with status ${run.exitCode}${detail && ` (${detail})`}`;
}

/** All that the failures said. */
export function failureText({ targets, command }: Evidence): string {
  return [...new Set(targets.map(({ failure }) => failure.message)), command?.run.output].join('\n');
}
