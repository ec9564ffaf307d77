import { oneLine } from '../../../src/domain/text.ts';
import type { FailureKind } from '../../../src/domain/triage.ts';
import { ALARMING, DECISIVE, isVerdict, messageOf, RUNNER_FAULT, SPECIFIC } from './signals.ts';
import type { ReadLog } from './steps.ts';
import type { WeighedLine } from './weigh.ts';

export interface Finding {
  kind: FailureKind;
  reason: string;
  /** The first line of the known tool's report that decided it, if one did. */
  cause?: string;
  runnerFault?: true;
}

const DESCRIPTIONS: Record<FailureKind, string> = {
  test: 'a failed test',
  compile: 'a build error',
  type: 'a type error',
  lint: 'a lint finding',
  format: 'a formatting difference',
  dependency: 'a missing or conflicting dependency',
  crash: 'a crash',
  timeout: 'a time limit being reached',
  infrastructure: 'a fault of the network or the machine',
  unknown: 'an error of no known kind',
};

const LINTER = /lint|\b(?:clippy|flake8|ruff|rubocop|vet|staticcheck|phpcs|shellcheck|pre-commit|tidy)\b/;

/** What a command is for, which counts where its output does not tell. */
const COMMANDS: [FailureKind, RegExp][] = [
  ['format', /\b(?:prettier|(?:go|rust)?fmt(?:check)?|format|black|isort|spotless\w*)\b/],
  ['type', /\b(?:tsc|tsd|mypy|pyright|type-?check)\b/],
  ['lint', LINTER],
  ['test', /\b(?:tests?|pytest|tox|jest|vitest|mocha|rspec|phpunit|ctest|prove)\b/],
  ['dependency', /\b(?:npm|pnpm|yarn|pip3?|poetry|uv|bundle|composer|apt-get) (?:ci|install|sync)\b/],
  ['compile', /\b(?:build|compile|cmake|xcodebuild)\b/],
];

const PASSING_SUMMARY =
  /^test result: ok|^OK\b|^ok\s|BUILD SUCCESS|^[\s=]*(?:Tests:? +)?\d+ pass(?:ed|ing)\b|\b0 failures\b|^[#ℹ] fail 0|100% tests passed/;

function unknown(reason: string): Finding {
  return { kind: 'unknown', reason };
}

function strongest(lines: WeighedLine[]): WeighedLine | undefined {
  return lines.reduce<WeighedLine | undefined>(
    (best, line) => (line.strength > (best?.strength ?? 0) ? line : best),
    undefined,
  );
}

/** Talk of the network is common in the output of tests, so a tool's verdict on the code comes before it. */
function deciding(specific: WeighedLine[]): WeighedLine | undefined {
  const best = strongest(specific);
  if (best?.signal?.kind !== 'infrastructure') return best;
  return strongest(specific.filter(({ signal }) => isVerdict(signal))) ?? best;
}

/** With no verdict from a CI system, errors that a passing summary follows were expected ones. */
function endsWell(lines: WeighedLine[]): boolean {
  const summary = lines.findLastIndex(({ text }) => PASSING_SUMMARY.test(text));
  if (summary < 0 || lines.slice(summary).some(({ signal }) => (signal?.weight ?? 0) >= ALARMING)) return false;
  // One suite's summary says nothing about another suite, or about a checker that ran before it.
  return !lines.some(({ signal }) => isVerdict(signal));
}

export function classify(log: ReadLog, weighed: WeighedLine[]): Finding {
  const lines = weighed.filter(({ inFailedStep }) => inFailedStep);
  if (log.verdict === 'passed') return unknown('The job ran to its end and no step failed.');
  if (lines.every(({ text }) => text === '')) return unknown('The log is empty.');
  if (log.verdict === 'unstated' && endsWell(lines)) return unknown('The log ends with a passing summary.');

  const specific = lines.filter(({ signal }) => signal && signal.weight >= SPECIFIC && signal.kind !== 'unknown');
  const fault = lines.find(({ signal }) => signal === RUNNER_FAULT)?.text;
  if (fault !== undefined) {
    const reason = `The CI runner reported a fault of its own: ${oneLine(messageOf(fault), 200)}`;
    return { kind: 'infrastructure', reason, cause: fault, runnerFault: true };
  }
  const best = deciding(specific);
  const script = log.steps[0]?.command ?? '';
  const purpose = COMMANDS.find(([, pattern]) => pattern.test(script))?.[0];
  if (best?.signal && (log.verdict !== 'cancelled' || best.signal.weight >= 9)) {
    // Linters word their findings as compilers do.
    const worded = best.signal.kind === 'compile' && best.signal.weight < DECISIVE && LINTER.test(script);
    const kind = worded ? 'lint' : best.signal.kind;
    const cause = specific.find(({ signal }) => signal === best.signal)?.text;
    return { kind, reason: `The log shows ${DESCRIPTIONS[kind]}: ${oneLine(best.text, 200)}`, cause };
  }
  if (log.verdict === 'cancelled') {
    return {
      kind: 'timeout',
      reason: 'The job was cancelled, by its time limit or from outside, before anything failed.',
    };
  }
  if (/exit(?:ed with| code) 137\b/.test(lines.at(-1)?.text ?? '')) {
    return { kind: 'infrastructure', reason: 'The step was killed, most likely for want of memory.' };
  }
  if (purpose) {
    const reason = `The failed command points to ${DESCRIPTIONS[purpose]}: ${oneLine(script, 200)}`;
    return { kind: purpose, reason };
  }
  if (lines.some(({ text }) => /^Traceback \(most|^Node\.js v\d/.test(text))) {
    return { kind: 'crash', reason: 'A program ended with an uncaught exception.' };
  }
  const alarming = strongest(lines.filter(({ signal }) => (signal?.weight ?? 0) >= ALARMING));
  if (alarming) return unknown(`The log shows ${DESCRIPTIONS.unknown}: ${oneLine(alarming.text, 200)}`);
  return unknown(log.verdict === 'failed' ? 'A step failed without saying why.' : 'The log shows no failure.');
}
