import { type CheckRun, failuresOf, type TestResult } from '../../src/domain/check-run.ts';
import type { Step } from '../../src/domain/plan.ts';
import type { ProofRun } from '../../src/domain/proof.ts';
import { meaningOf, type Phase } from '../../src/domain/proof-phases.ts';
import { type CheckOptions, runCheck } from '../observe/runners/run-check.ts';
import { failedStepOf } from '../replay/control/same-failure.ts';
import { type Environment, SetupFailure, type Workspace } from '../replay/environment/workspace.ts';
import { excerptOf } from './failure-text.ts';
import { passed, testsOf } from './results.ts';

/** The base's source and the patch's never share a sandbox, so neither can leave anything behind for the other. */
export type Side = 'base' | 'patched';

export interface Purpose {
  phase: Phase;
  side: Side;
  subject?: string;
}

export interface CheckRequest extends Purpose, Partial<Pick<CheckOptions, 'only' | 'disguise' | 'timeoutMs'>> {
  tree: string;
  /** Starts from a new sandbox, with nothing built. */
  fresh?: boolean;
  /** Runs these in place of the plan's check steps. */
  steps?: readonly Step[];
}

/** Makes the proof's runs, and keeps the log of every one. */
export interface Executor {
  readonly log: ProofRun[];
  /** What `check` runs. */
  checkSteps: readonly Step[];
  /** The whole job from its first step, on a clean checkout. */
  job(request: Purpose & { tree: string }): Promise<CheckRun>;
  /** The check, or a part of it, in a sandbox that stays open for the next run. */
  check(request: CheckRequest): Promise<CheckRun>;
  /** Logs a run that was made elsewhere. */
  record(purpose: Purpose, run: CheckRun): void;
  /** Reads a file that a run wrote, and removes it. */
  takeFile(side: Side, path: string): Promise<string | null>;
  close(): Promise<void>;
}

export interface ExecutorOptions {
  /** For one run. */
  timeoutMs: number;
  onProgress?(line: string): void;
}

interface Checkout {
  workspace: Workspace;
  tree: string;
  built: boolean;
}

const LOGGED_CHARACTERS = 4000;
const MOST_LOGGED_FAILURES = 10;
const MAX_FILE_BYTES = 2 ** 20;

function withSteps(workspace: Workspace, checks: readonly Step[]): Workspace {
  const { plan } = workspace.environment;
  const steps = [...plan.steps.filter((step) => step.phase !== 'check'), ...checks];
  const environment = Object.create(workspace.environment, { plan: { value: { ...plan, steps } } });
  return Object.create(workspace, { environment: { value: environment } });
}

/** Where the install compiles the project, a variant that does not compile fails there. That says nothing against the patch. */
function failedInstall({ command, output }: SetupFailure): CheckRun {
  const nothingRan = { durationMs: 0, runners: [], tests: [], network: { reached: [], refused: [] } };
  return { ...nothingRan, command, output, exitCode: 1, timedOut: false, buildFailed: true };
}

function countsOf(tests: readonly TestResult[]): NonNullable<ProofRun['counts']> {
  const count = (status: TestResult['status']): number => tests.filter((test) => test.status === status).length;
  return { passed: count('passed'), failed: count('failed') + count('unloadable'), skipped: count('skipped') };
}

/** A run as the log keeps it. Where tests were chosen, they decide its outcome, as others may have run beside them. */
export function logEntry(purpose: Purpose, run: CheckRun, only: readonly TestResult[] = []): ProofRun {
  const { command, exitCode, durationMs, output, runners, tests, timedOut } = run;
  const failures = failuresOf(run);
  const ran = (chosen: TestResult): boolean => testsOf(chosen, run).some(({ status }) => status === 'passed');
  const isGood = only.length === 0 ? passed(run) : failures.length === 0 && (only.every(ran) || passed(run));
  const ending = isGood ? 'passed' : 'failed';
  const outcome = timedOut ? 'timed out' : ending;
  const step = command.trim().includes('\n') ? failedStepOf(run)?.name : undefined;
  return {
    phase: purpose.phase,
    side: purpose.side,
    ...(purpose.subject !== undefined && { subject: purpose.subject }),
    command,
    ...(step !== undefined && { step }),
    exitCode,
    durationMs: Math.round(durationMs),
    outcome,
    ...(failures.length > 0 && { failedTests: failures.slice(0, MOST_LOGGED_FAILURES).map(({ name }) => name) }),
    ...(outcome !== 'passed' && { excerpt: excerptOf(run) }),
    ...(runners.length > 0 && { counts: countsOf(tests) }),
    output: output.slice(-LOGGED_CHARACTERS).toWellFormed(),
  };
}

/** Every run has the package registries, as in CI: a tool may rebuild a project whose files have changed. */
export function createExecutor(environment: Environment, { timeoutMs, onProgress }: ExecutorOptions): Executor {
  const checkouts = new Map<Side, Checkout>();
  /** The base and the patch themselves, as opposed to the variants that experiments make of them. */
  const jobTrees = new Set<string>();

  async function leave(side: Side): Promise<void> {
    const checkout = checkouts.get(side);
    checkouts.delete(side);
    await checkout?.workspace.close();
  }

  async function checkOut(side: Side, tree: string): Promise<Checkout> {
    const present = checkouts.get(side);
    if (present?.tree === tree) return present;
    await present?.workspace.checkout(tree);
    const checkout = { workspace: present?.workspace ?? (await environment.open(tree)), tree, built: false };
    checkouts.set(side, checkout);
    return checkout;
  }

  function announce(purpose: Purpose): void {
    if (executor.log.at(-1)?.phase !== purpose.phase) onProgress?.(`Running: ${meaningOf(purpose).title}`);
  }

  const executor: Executor = {
    log: [],
    checkSteps: environment.plan.steps.filter((step) => step.phase === 'check'),

    async job(request) {
      const { side, tree } = request;
      announce(request);
      jobTrees.add(tree);
      await leave(side);
      const keep = (workspace: Workspace): void => void checkouts.set(side, { workspace, tree, built: false });
      const run = await environment.runJob(tree, { timeoutMs, keep });
      const checkout = checkouts.get(side);
      if (checkout) checkout.built = !run.buildFailed;
      executor.record(request, run);
      return run;
    },

    async check(request) {
      const { side, tree, fresh, only, disguise, steps = executor.checkSteps } = request;
      announce(request);
      if (fresh) await leave(side);
      const checkout = await checkOut(side, tree).catch((error: unknown) => {
        if (error instanceof SetupFailure && !jobTrees.has(tree)) return error;
        throw error;
      });
      if (checkout instanceof SetupFailure) {
        await leave(side);
        const run = failedInstall(checkout);
        executor.record(request, run);
        return run;
      }
      const run = await runCheck(withSteps(checkout.workspace, steps), {
        only,
        disguise,
        timeoutMs: Math.min(request.timeoutMs ?? Infinity, timeoutMs),
        registries: true,
        skipBuild: checkout.built,
      });
      checkout.built = !run.buildFailed;
      executor.log.push(logEntry(request, run, only));
      return run;
    },

    record: (purpose, run) => void executor.log.push(logEntry(purpose, run)),

    async takeFile(side, path) {
      const sandbox = checkouts.get(side)?.workspace.sandbox;
      const content = await sandbox?.readFile(path, MAX_FILE_BYTES).catch(() => null);
      await sandbox?.writeFile(path, '');
      return content?.toString() ?? null;
    },

    close: async () => void (await Promise.all([leave('base'), leave('patched')])),
  };
  return executor;
}
