import { setTimeout as sleep } from 'node:timers/promises';
import type { CheckRun, TestResult } from '../../src/domain/check-run.ts';
import type { Step } from '../../src/domain/plan.ts';
import type { ProofRun } from '../../src/domain/proof.ts';
import { type CheckOptions, runCheck } from '../observe/runners/run-check.ts';
import type { Environment, Workspace } from '../replay/environment/workspace.ts';

/** The base's source and the patch's never share a sandbox, so neither can leave anything behind for the other. */
export type Side = 'base' | 'patched';

export interface Experiment extends Partial<Pick<CheckOptions, 'only' | 'disguise' | 'timeoutMs'>> {
  /** What the log calls this run. */
  phase: string;
  side: Side;
  tree: string;
  /** Starts from a new sandbox, with nothing built. */
  fresh?: boolean;
  /** Runs these in place of the plan's check steps. */
  steps?: readonly Step[];
}

interface Station {
  workspace: Workspace;
  tree: string;
  built: boolean;
  writtenAt: number;
}

const LOGGED_CHARACTERS = 4000;
/** Python's bytecode cache takes a file of the same size, written in the same second, for unchanged. */
const FILE_CLOCK_MS = 1050;

function withSteps(workspace: Workspace, checks: readonly Step[]): Workspace {
  const { plan } = workspace.environment;
  const steps = [...plan.steps.filter((step) => step.phase !== 'check'), ...checks];
  const environment = Object.create(workspace.environment, { plan: { value: { ...plan, steps } } });
  return Object.create(workspace, { environment: { value: environment } });
}

function countsOf(tests: readonly TestResult[]): NonNullable<ProofRun['counts']> {
  const count = (status: TestResult['status']): number => tests.filter((test) => test.status === status).length;
  return { passed: count('passed'), failed: count('failed') + count('unloadable'), skipped: count('skipped') };
}

/** Runs the check on one tree after another, and keeps the log of every run. */
export class Lab {
  readonly log: ProofRun[] = [];
  registries = true;
  checkSteps: readonly Step[];
  readonly #environment: Environment;
  readonly #timeoutMs: number;
  readonly #stations = new Map<Side, Station>();

  constructor(environment: Environment, timeoutMs: number) {
    this.#environment = environment;
    this.#timeoutMs = timeoutMs;
    this.checkSteps = environment.plan.steps.filter((step) => step.phase === 'check');
  }

  async run({ phase, side, tree, fresh, steps = this.checkSteps, ...options }: Experiment): Promise<CheckRun> {
    if (fresh) await this.#leave(side);
    const station = await this.#stationAt(side, tree);
    const run = await runCheck(withSteps(station.workspace, steps), {
      ...options,
      timeoutMs: Math.min(options.timeoutMs ?? Infinity, this.#timeoutMs),
      registries: this.registries,
      skipBuild: station.built,
    });
    station.built = !run.buildFailed;
    this.record(phase, side, run);
    return run;
  }

  record(phase: string, side: Side, { command, exitCode, durationMs, output, runners, tests }: CheckRun): void {
    this.log.push({
      phase,
      side,
      command,
      exitCode,
      durationMs: Math.round(durationMs),
      ...(runners.length > 0 && { counts: countsOf(tests) }),
      output: output.slice(-LOGGED_CHARACTERS).toWellFormed(),
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.#leave('base'), this.#leave('patched')]);
  }

  async #stationAt(side: Side, tree: string): Promise<Station> {
    const present = this.#stations.get(side);
    if (present?.tree === tree) return present;
    if (present) {
      await sleep(Math.max(0, present.writtenAt + FILE_CLOCK_MS - Date.now()));
      await present.workspace.checkout(tree);
    }
    const workspace = present?.workspace ?? (await this.#environment.open(tree));
    const station = { workspace, tree, built: false, writtenAt: Date.now() };
    this.#stations.set(side, station);
    return station;
  }

  async #leave(side: Side): Promise<void> {
    const station = this.#stations.get(side);
    this.#stations.delete(side);
    await station?.workspace.close();
  }
}
