import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import { cleanLine } from '../log/clean-line.ts';
import { RUNNER_TEMP } from './contexts.ts';

/** What the runner printed before a step, with every expression filled in. */
export interface LoggedStep {
  /** What follows "Run": an action, or a script's first line. */
  title: string;
  /** Absent for an action. */
  script?: string;
  inputs: Record<string, string>;
  env: Record<string, string>;
  /** The toolchains whose place in the runner's tool cache its output names. */
  versions: Record<string, string>;
  failed: boolean;
}

export interface CiLog {
  steps: LoggedStep[];
  /** By `owner/name@ref`, in lower case. */
  actionCommits: Record<string, string>;
  /** It starts where the job did, so a step that it lacks did not run. */
  whole: boolean;
  /** The hosted runner's image, such as `ubuntu-24.04`. */
  image?: string;
}

const MAX_STEPS = 2000;
const MAX_HEADER_LINES = 2000;
const ACTION_COMMIT = /^Download action repository '([^']+)' \(SHA:([0-9a-f]{40})\)/;
const ACTION_PACKAGE = /^##\[group\]Download immutable action package '([^']+)'/;
const STEP_FAILED =
  /^##\[error\](Process completed with exit code|The operation was canceled|The action .* has timed out)/;
const VERSIONS: Record<string, RegExp> = {
  node: /hostedtoolcache\/node\/(\d+\.\d+\.\d+)\/|^node: v(\d+\.\d+\.\d+)$/,
  python: /^Successfully set up CPython \((\d+\.\d+\.\d+)\)/,
  go: /^go version go(\d+\.\d+(?:\.\d+)?) /,
  java: /hostedtoolcache\/Java_\w[\w-]*\/(\d+(?:\.\d+){0,2})\b/,
  rust: /^rustc (\d+\.\d+\.\d+) \(/,
  uv: /^Successfully installed uv version (\d[\d.]*)/,
};

function withOurPaths(text: string): string {
  return text
    .replaceAll('/home/runner/work/_temp', RUNNER_TEMP)
    .replace(/\/home\/runner\/work\/([\w.-]+)\/\1/g, CHECKOUT);
}

/** Reads the `NAME: value` lines under `title`. A value's further lines are not indented. */
function section(lines: readonly string[], title: string): Record<string, string> {
  const entries: [string, string][] = [];
  for (const line of lines.includes(title) ? lines.slice(lines.indexOf(title) + 1) : []) {
    if (line === 'env:') break;
    const [, name, value = ''] = /^ {2}([\w.-]+):(?: (.*))?$/.exec(line) ?? [];
    const last = entries.at(-1);
    if (name) entries.push([name, value]);
    else if (last) last[1] += `\n${line}`;
  }
  return Object.fromEntries(entries.filter(([, value]) => !value.includes('***')));
}

function stepOf([title = '', ...header]: readonly string[]): LoggedStep {
  const shell = header.findLastIndex((line) => /^shell: .*\{0\}/.test(line));
  const settings = header.slice(shell + 1);
  const script = shell === -1 ? undefined : header.slice(0, shell).join('\n');
  return {
    title,
    script,
    inputs: section(settings, 'with:'),
    env: section(settings, 'env:'),
    versions: {},
    failed: false,
  };
}

function noteOutput(step: LoggedStep, text: string): void {
  // Problem matchers make errors of a script's output even when it passes.
  if (step.script === undefined ? text.startsWith('##[error]') : STEP_FAILED.test(text)) step.failed = true;
  if (step.script !== undefined && !text.startsWith('rustc')) return;
  for (const [tool, pattern] of Object.entries(VERSIONS)) {
    const version = pattern.exec(text)?.slice(1).find(Boolean);
    if (version) step.versions[tool] = version;
  }
}

/** Reads the runner's own lines out of a GitHub Actions log. Any other log gives no steps. */
export async function readCiLog(lines: AsyncIterable<string> | Iterable<string>): Promise<CiLog> {
  const log: CiLog = { steps: [], actionCommits: {}, whole: false };
  let header: string[] | null = null;
  let actionPackage = '';
  let job: string | undefined;
  for await (const raw of lines) {
    const line = cleanLine(raw, job);
    if (!line) continue;
    const { text } = line;
    job = line.job ?? job;
    if (header && text === '##[endgroup]') {
      if (log.steps.length < MAX_STEPS) log.steps.push(stepOf(header.map(withOurPaths)));
      header = null;
    } else if (text.startsWith('##[group]Run ')) header = [text.slice('##[group]Run '.length)];
    else if (header) header = header.push(text) > MAX_HEADER_LINES ? null : header;
    else if (text === 'Post job cleanup.') break;
    else {
      const step = log.steps.at(-1);
      if (step) noteOutput(step, text);
      else if (text.startsWith('Image: ')) log.image = text.slice('Image: '.length);
      else log.whole ||= text.startsWith('Current runner version:');
      actionPackage = ACTION_PACKAGE.exec(text)?.[1] ?? actionPackage;
      const [, action = actionPackage, commit = /^Source commit SHA: ([0-9a-f]{40})$/.exec(text)?.[1]] =
        ACTION_COMMIT.exec(text) ?? [];
      if (commit) log.actionCommits[action.toLowerCase()] ??= commit;
    }
  }
  return log;
}

function tidy(script: string): string {
  return script.replace(/[ \t\r]+$/gm, '');
}

/** What each gap between `literals` holds in `script`, or null when it is another script. */
export function gapsIn(script: string, literals: readonly string[]): string[] | null {
  const text = script.trim();
  const pieces = literals.map((literal) => literal.replace(/[ \t\r]+(?=\n)/g, ''));
  const [first, last] = [(pieces[0] ?? '').trimStart(), (pieces.at(-1) ?? '').trimEnd()];
  if (pieces.length === 1) return tidy(first).trim() === text ? [] : null;
  if (!text.startsWith(first.trimEnd()) || !text.endsWith(last.trimStart())) return null;
  const gaps: string[] = [];
  let at = Math.min(
    first.length,
    first.trimEnd().length + (/^ */.exec(text.slice(first.trimEnd().length))?.[0].length ?? 0),
  );
  for (const piece of pieces.slice(1, -1)) {
    // The log drops the spaces that an empty value leaves at the end of a line.
    const wanted = text.includes(piece, at) ? piece : piece.replace(/ +$/, '');
    const found = text.indexOf(wanted, at);
    if (found === -1) return null;
    gaps.push(text.slice(at, found));
    at = found + wanted.length;
  }
  return [...gaps, text.slice(at, Math.max(at, text.length - last.length))];
}
