import path from 'node:path/posix';
import { isDeepStrictEqual } from 'node:util';
import { clientVariables } from '../../../sandbox/egress/client-settings.ts';
import { CHECKOUT, type CommandResult, type Sandbox } from '../../../sandbox/sandbox.ts';
import type { Invocation, TestResult } from '../../../src/domain/check-run.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { installGuest } from '../../languages/install-guest.ts';
import { parseJunitXml } from '../../languages/parts/junit-xml.ts';
import { parseReport, type Report } from '../../languages/parts/report.ts';
import { hooked, newRunFolder } from '../hooks.ts';
import type { ObservedWorkspace, StepOptions } from '../workspace.ts';
import { RUNNERS, runnerNamed } from './registry.ts';
import { resultsOf } from './results.ts';

const MAX_REPORT_BYTES = 256 * 2 ** 20;
const LISTING_TIMEOUT_MS = 60_000;
/** File times come from a coarse clock, which lags by up to this much. */
const CLOCK_TICK_MS = 10;
/** Set anew for each command by a shell, a package manager, a coverage tool or the step runner. */
const PASSING_VARIABLE =
  /^(_|PWD|OLDPWD|SHLVL|INIT_CWD|COLOR|EDITOR|NODE|MAKE(FLAGS|LEVEL)|MFLAGS|NODE_V8_COVERAGE|NODE_PRELOAD_.*|NYC_.*|COVERAGE_RUN|npm_(?!package_(name|version)$|lifecycle_event$).*|GITHUB_(ENV|PATH|OUTPUT|STATE|STEP_SUMMARY))$/;
const NETWORK_VARIABLES = new Set(Object.keys(clientVariables({})));
const COVERAGE_PRELOAD = /--require "?\S*node-preload[^\s"]*"?/g;
const BY_PRODUCT = /\/(coverage|\.nyc_output|__pycache__|\.\w+_cache|Testing)\/|(\.log|cache|\/\.coverage.*)$/;
const WITHOUT_PROXY = "agent-fix ran this step again without its proxy's variables, which made some tests fail.";

export interface ObservedStep {
  result: CommandResult;
  runners: string[];
  tests: TestResult[];
  endedEarly: boolean;
}

interface WrittenFile {
  path: string;
  time: number;
}

/** The reports, and the files in the checkout that are newer than the step's start. */
async function listWritten(sandbox: Sandbox, folder: string): Promise<WrittenFile[]> {
  const skipped = ['(', '-name', 'node_modules', '-o', '-name', '.git', '-o', '-name', 'incremental', ')', '-prune'];
  const wanted = ['-type', 'f', '-newer', `${folder}/pid`, '-printf', '%T@ %p\\0'];
  const { stdout } = await sandbox.run({
    argv: ['find', folder, CHECKOUT, ...skipped, '-o', ...wanted],
    timeoutMs: LISTING_TIMEOUT_MS,
    maxOutputBytes: 32 * 2 ** 20,
  });
  return [...stdout.matchAll(/([\d.]+) ([^\0]+)\0/g)].map(([, seconds, file = '']) => ({
    path: file,
    time: Number(seconds) * 1000,
  }));
}

async function readReports(sandbox: Sandbox, files: readonly string[], output: string): Promise<Report[]> {
  const reports: Report[] = [];
  for (const file of files) {
    const report = parseReport(String((await sandbox.readFile(file, MAX_REPORT_BYTES)) ?? ''));
    const runner = report && runnerNamed(report.runner);
    if (!runner) continue;
    if (runner.entriesOf) {
      const xml = await sandbox.readFile(`${file}.xml`, MAX_REPORT_BYTES);
      // Without its report, only the exit status is known.
      if (!xml) continue;
      report.entries = runner.entriesOf(parseJunitXml(String(xml)), report, output);
    }
    reports.push(report);
  }
  return reports.sort((first, second) => first.time - second.time);
}

function invocationOf(report: Report, workspace: ObservedWorkspace, afterBuild: boolean): Invocation {
  const env = Object.entries(report.env)
    .map(([name, value]) => [name, name === 'NODE_OPTIONS' ? value.replace(COVERAGE_PRELOAD, '') : value] as const)
    .filter(
      ([name, value]) => workspace.env[name] !== value && !PASSING_VARIABLE.test(name) && !NETWORK_VARIABLES.has(name),
    );
  const { runner, program, args } = report;
  const cwd = path.relative(CHECKOUT, report.cwd) || '.';
  return { runner, program, args, cwd, env: Object.fromEntries(env), afterBuild };
}

async function observeOnce(workspace: ObservedWorkspace, step: Step, options: StepOptions): Promise<ObservedStep> {
  const { sandbox } = workspace;
  const folder = newRunFolder();
  // Copied before every step, so that nothing an earlier step did to the reporters lasts.
  await installGuest(sandbox);
  const result = await workspace.runStep(hooked(step, sandbox, folder, { AGENT_FIX_REPORTS: folder }), options);

  const files = await listWritten(sandbox, folder);
  const inCheckout = files.filter((file) => file.path.startsWith(CHECKOUT));
  const reportFiles = files
    .map((file) => file.path)
    .filter((file) => file.startsWith(folder) && file.endsWith('.jsonl'));
  const reports = await readReports(sandbox, reportFiles, result.output);
  const firstStart = reports[0]?.time ?? Infinity;
  for (const runner of RUNNERS) {
    if (!runner.collect || reports.some((report) => report.runner === runner.name)) continue;
    reports.push(...(await runner.collect({ sandbox, step, written: inCheckout.map((file) => file.path) })));
  }

  const products = inCheckout.filter((file) => !BY_PRODUCT.test(file.path));
  const tests = reports.flatMap((report) => {
    const afterBuild = products.some((file) => file.time < Math.min(firstStart, report.time) - CLOCK_TICK_MS);
    return resultsOf(invocationOf(report, workspace, afterBuild), report.entries);
  });
  return {
    result,
    runners: reports.map((report) => report.runner),
    tests,
    endedEarly: reports.some((report) => !report.ended) || tests.some((test) => test.interrupted),
  };
}

function idsOf({ tests }: ObservedStep, wanted: TestResult['status']): Set<string> {
  return new Set(tests.filter(({ status }) => status === wanted).map(({ id }) => id));
}

/** The words only choose whether to try without the proxy. What happens then decides. */
function mayHaveMetTheProxy({ result, tests }: ObservedStep): boolean {
  const names = ({ id, status, message }: TestResult): boolean =>
    status === 'failed' && /(?<!ap)prox/i.test(`${id} ${message}`);
  return result.network.reached.length === 0 && !result.killedBy && tests.some(names);
}

function failsAlike(one: ObservedStep, other: ObservedStep): boolean {
  return isDeepStrictEqual(idsOf(one, 'failed'), idsOf(other, 'failed'));
}

/** A test that is skipped or missing now has not passed. */
function passesMore(later: ObservedStep, earlier: ObservedStep): boolean {
  const [passed, failed] = [idsOf(later, 'passed'), idsOf(later, 'failed')];
  const failedEarlier = [...idsOf(earlier, 'failed')];
  return (
    [...idsOf(earlier, 'passed')].every((id) => passed.has(id)) &&
    failedEarlier.every((id) => passed.has(id) || failed.has(id)) &&
    failedEarlier.some((id) => passed.has(id))
  );
}

/**
 * Runs a step, unchanged, in an environment where any test runner that it starts also reports to us. CI has no proxy's
 * variables, so a step that downloads nothing and fails for them is judged by a run without them.
 */
export async function observeStep(
  workspace: ObservedWorkspace,
  step: Step,
  options: StepOptions,
): Promise<ObservedStep> {
  const first = await observeOnce(workspace, step, options);
  if (!options.registries || step.within || !mayHaveMetTheProxy(first)) return first;
  // A failure that any second run would clear is not the proxy's doing.
  if (!failsAlike(first, await observeOnce(workspace, step, options))) return first;
  const without = await observeOnce(workspace, step, { ...options, registries: false });
  if (!passesMore(without, first)) return first;
  const output = `${without.result.output}\n${WITHOUT_PROXY}\n`;
  return { ...without, result: { ...without.result, output, network: first.result.network } };
}
