import { type Sandbox, SCRATCH } from '../../../sandbox/sandbox.ts';
import type { CheckRun, TestResult } from '../../../src/domain/check-run.ts';
import { oneLine } from '../../../src/domain/text.ts';
import type { Triage } from '../../../src/domain/triage.ts';
import { installGuest } from '../../languages/install-guest.ts';
import { focusedStep } from '../runners/focus.ts';
import type { ObservedWorkspace } from '../workspace.ts';
import type { Inquiry, Item, Lead, RepeatedRuns, Symptom } from './gatherer.ts';
import { openProject } from './project.ts';
import { GATHERERS } from './registry.ts';
import { render, renderWhole } from './render.ts';

export const MAX_EVIDENCE_LENGTH = 8000;
const FULL_EVIDENCE_FILE = `${SCRATCH}/evidence.txt`;
const STACK_TRACE = /^ {4}at .+:\d+:\d+\)?$|^Traceback \(/m;
const GAVE_UP = /Timeout of \d+|Exceeded timeout|timed out (in|after)|Promise resolution is still pending/i;
/** The time allowed is so many runs of the check, within these bounds. A quick project needs far less. */
const BUDGET = { runs: 20, leastMs: 40_000, mostMs: 60_000 };

export interface EvidenceOptions {
  /** Still open, and built, from the run that failed. Gathering may build it again with other flags. */
  workspace: ObservedWorkspace;
  /** What the workspace holds, if that is not its environment's commit. */
  revision?: string;
  run: CheckRun;
  /** The tests to explain. Empty when only the exit status is known. */
  failures: readonly TestResult[];
  /** Of the run's output. */
  triage: Triage;
  timeoutMs: number;
  /** Whether the project may be run again to learn more. */
  runtime: boolean;
  repeats?: RepeatedRuns;
  /** Receives the uncut text. With it, evidence that was cut names the file that `writeFullEvidence` makes. */
  keepFull?(text: string): void;
}

function symptomOf({ run, failures, triage, repeats }: EvidenceOptions): Symptom {
  if (run.timedOut) return 'hang';
  if (repeats && repeats.red.length > 0 && repeats.red.length < repeats.runs.length) return 'intermittent';
  const codeRan = failures.some((test) => test.status === 'failed') || STACK_TRACE.test(run.output);
  if (run.buildFailed || (!codeRan && ['compile', 'type', 'lint', 'format'].includes(triage.kind))) return 'build';
  return triage.kind === 'timeout' || GAVE_UP.test(failures[0]?.message ?? '') ? 'timeout' : 'failure';
}

async function needsOtherTests(options: EvidenceOptions, timeoutMs: number): Promise<boolean> {
  const { workspace, run, failures, runtime, repeats } = options;
  if (repeats?.passAlone) return true;
  if (!runtime || failures.length === 0 || run.tests.length < 2) return false;
  const alone = await focusedStep(workspace, run, failures.slice(0, 1));
  return workspace.runStep(alone, { timeoutMs: Math.round(timeoutMs) }).then(
    ({ exitCode }) => exitCode === 0,
    () => false,
  );
}

async function gatherItems(options: EvidenceOptions): Promise<Item[]> {
  const { workspace, run, failures, runtime } = options;
  const { repository, commit } = workspace.environment;
  const symptom = symptomOf(options);
  // A race detector has to build the standard library anew, however quick the test is.
  const wantedMs = symptom === 'intermittent' ? BUDGET.mostMs : Math.max(BUDGET.leastMs, BUDGET.runs * run.durationMs);
  const deadline = Date.now() + Math.min(BUDGET.mostMs, wantedMs);
  const passesAlone = symptom === 'failure' && (await needsOtherTests(options, (deadline - Date.now()) / 4));
  const step = await focusedStep(workspace, run, passesAlone ? [] : failures.slice(0, 1));
  const known = {
    ...options,
    symptom,
    step,
    passesAlone,
    project: await openProject(repository, options.revision ?? commit),
  };
  if (runtime) await installGuest(workspace.sandbox);

  const items: Item[] = [];
  let leads: Lead[] = [];
  for (const { name, symptoms, timeShare, gather } of GATHERERS) {
    if (!symptoms.includes(symptom) || (timeShare && (!runtime || Date.now() >= deadline))) continue;
    const until = Date.now() + (deadline - Date.now()) * (timeShare ?? 0);
    const inquiry: Inquiry = { ...known, leads, remainingMs: () => Math.max(1, Math.round(until - Date.now())) };
    try {
      const findings = await gather(inquiry);
      items.push(...(findings.items ?? []));
      leads = leads.concat(findings.leads ?? []);
    } catch (error) {
      items.push({ heading: name, text: `[not gathered: ${oneLine(String(error), 150)}]`, limit: 200 });
    }
  }
  return items.filter((item) => item.text.trim() !== '');
}

/** What a person would collect before thinking about a failure. It never rejects: at worst it is the output alone. */
export async function gatherEvidence(options: EvidenceOptions): Promise<string> {
  const { run, triage, keepFull } = options;
  const outputAlone = [{ heading: run.command, text: triage.excerpt || run.output, limit: MAX_EVIDENCE_LENGTH }];
  const gathered = await gatherItems(options).catch(() => []);
  const items = gathered.length > 0 ? gathered : outputAlone;
  keepFull?.(renderWhole([...items, { heading: run.command, text: run.output, limit: Infinity }]));
  return render(items, MAX_EVIDENCE_LENGTH, keepFull && `[The uncut text is in ${FULL_EVIDENCE_FILE}]`);
}

/** Puts the text that `keepFull` received where the evidence says it is. */
export function writeFullEvidence(sandbox: Sandbox, text: string): Promise<void> {
  return sandbox.writeFile(FULL_EVIDENCE_FILE, text);
}
