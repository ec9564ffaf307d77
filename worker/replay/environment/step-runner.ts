import { GUEST_FOLDER } from '../../../sandbox/guest-setup.ts';
import { type CommandResult, type NetworkAccess, SCRATCH } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { listSome, shellQuote } from '../../../src/domain/text.ts';
import { INSTALL_SCRIPTS } from '../../languages/install-scripts.ts';
import { Unknown } from '../workflow/expressions.ts';
import { purposeOf } from '../workflow/phases.ts';
import {
  actionOf,
  admitStep,
  type Handover,
  type Outcome,
  parseCommands,
  parseVariables,
  recordStep,
  resolveStep,
  type StepState,
} from '../workflow/step-state.ts';
import { ActionFiles } from './action-files.ts';
import { hashesFor } from './hash-files.ts';
import { withPublicRepositories } from './public-access.ts';
import { lacksAnswerFrom } from './setup-failure.ts';
import { type JobMachine, performStandIn } from './stand-ins.ts';
import type { StepOptions } from './workspace.ts';

const DEFAULT_SHELL = 'bash -e {0}';
const END_MARKED = 'grep -lsxzF "$0" /proc/[0-9]*/environ | cut -d/ -f3 | xargs -r kill -9';
/** How GitHub's own toolkit says so. */
const LACKS_RUNNER_SERVICE = /Unable to get (the )?ACTIONS_(RUNTIME|RESULTS|ID_TOKEN_REQUEST)_(TOKEN|URL)/;
const MAX_HANDOVER_BYTES = 2 ** 20;

/** A step's command, and what became of the step. One that the job goes on without has exit code 0. */
export interface StepResult extends CommandResult {
  outcome: Outcome;
  /** With its expressions filled in. */
  script: string;
  /** What it was seen to lack here. */
  obstacle?: string;
  /** It failed, and the project was installed another way. */
  recovered?: boolean;
}

interface Performed {
  result: CommandResult;
  handover?: Handover;
  obstacle?: string;
}

type Limits = Omit<StepOptions, 'registries'>;

function resultOf(exitCode: number, output = '', durationMs = 0): CommandResult {
  return {
    exitCode,
    stdout: output,
    output,
    truncated: false,
    killedBy: null,
    durationMs,
    network: { reached: [], refused: [] },
  };
}

export function skippedResult(step: Step): StepResult {
  return { ...resultOf(0), outcome: 'skipped', script: step.run };
}

function obstacleOf(step: Step, { network, output, killedBy }: CommandResult): string | undefined {
  if (killedBy && killedBy !== 'time')
    return `It was stopped at the sandbox's limit on ${killedBy}, which the operator can raise.`;
  if (network.refused.length > 0) return `It was refused access to ${listSome(network.refused)}.`;
  if (network.unanswered) return `It ${lacksAnswerFrom(network.unanswered)}`;
  if (step.uses && LACKS_RUNNER_SERVICE.test(output)) return "It needs a service of GitHub's runner.";
  return step.usesSecrets ? 'It failed with its secrets empty.' : undefined;
}

/** Such a step is its condition and nothing else, so running it on a guess would only report the guess. */
function onlyFails({ run }: Step): boolean {
  return /^\s*exit [1-9]/m.test(run) && purposeOf(run) === 'incidental';
}

/** Runs steps as GitHub's runner does: each sees the variables, `PATH` and outputs that earlier ones handed on. */
export class StepRunner {
  readonly #machine: JobMachine;
  readonly #actionFiles: ActionFiles;
  /** The steps that left processes running, by the file that those have in their environment. */
  readonly #lingering = new Map<string, Step>();
  readonly #lastStep: string | undefined;
  #count = 0;
  state: StepState;
  /** How the job has gone. Outside a job, as in a workspace, no step minds an earlier failure. */
  job: 'none' | 'passing' | 'failed' = 'none';

  /** `lastStep` is the id of the job's last script, after which nothing needs what it leaves running. */
  constructor(machine: JobMachine, state: StepState, lastStep?: string) {
    this.#lastStep = lastStep;
    this.#machine = machine;
    this.#actionFiles = new ActionFiles(machine);
    this.state = state;
  }

  get env(): Record<string, string> {
    const { sandbox, image } = this.#machine;
    const env: Record<string, string> = { ...sandbox.env, ...image.env, CI: 'true', ...this.state.env };
    return { ...env, PATH: [...this.state.path, env.PATH].join(':') };
  }

  async run(planned: Step, limits: Limits, network?: NetworkAccess): Promise<StepResult> {
    const { sandbox, image, signal } = this.#machine;
    const now = { failed: this.job === 'failed', hashes: await hashesFor(planned, sandbox, signal) };
    const { state, runs } = admitStep(planned, this.job === 'none' ? this.#forgiven(planned) : this.state, now);
    this.state = state;
    if (!runs) {
      this.state = recordStep(state, planned, 'skipped');
      return skippedResult(planned);
    }
    const step = resolveStep(planned, state, now, image.env.PATH ?? '');
    if (runs instanceof Unknown && onlyFails(step)) {
      this.state = recordStep(state, step, 'skipped');
      return {
        ...skippedResult(step),
        outcome: 'unreplayable',
        obstacle: 'Its condition cannot be decided outside CI.',
      };
    }
    const timeoutMs = Math.min(limits.timeoutMs, (step.timeoutMinutes ?? Infinity) * 60_000);
    const { result, handover, ...seen } = await this.#perform(step, { ...limits, timeoutMs }, network);
    const obstacle = result.exitCode === 0 ? undefined : (seen.obstacle ?? obstacleOf(step, result));
    const isPassedOver = obstacle !== undefined && step.dispensable && !step.failedInCi;
    const ended = result.exitCode === 0 ? 'success' : 'failure';
    const outcome = isPassedOver ? 'unreplayable' : ended;
    this.state = recordStep(state, step, outcome, handover);
    return { ...result, ...(isPassedOver && { exitCode: 0 }), outcome, script: step.run, obstacle };
  }

  #forgiven({ within = [] }: Step): StepState {
    const isStale = (id: string, outcome: Outcome): boolean =>
      outcome === 'failure' && within.some((group) => group.id === id);
    const steps = Object.entries(this.state.steps).filter(([id, { outcome }]) => !isStale(id, outcome));
    return { ...this.state, steps: Object.fromEntries(steps) };
  }

  async #perform(step: Step, limits: Limits, network?: NetworkAccess): Promise<Performed> {
    const action = actionOf(step);
    if (action && action.kind !== 'javascript') {
      const started = performance.now();
      const { handover, obstacle, output = obstacle } = await performStandIn(action, step, this.#machine);
      return { result: resultOf(obstacle ? 1 : 0, output, performance.now() - started), handover, obstacle };
    }
    for (const source of step.sources ?? []) await this.#actionFiles.install(source);
    if (!action) return this.#runScript(step, step.run, limits, network);
    // An input's name may hold a hyphen, which a shell on the way would drop from the environment.
    const inputs = Object.entries(action.inputs).map(
      ([name, value]) => `INPUT_${name.replaceAll(' ', '_').toUpperCase()}=${value}`,
    );
    const words = ['env', ...inputs, this.#machine.sandbox.nodePath, `${GUEST_FOLDER}/run-action.mjs`, action.main];
    return this.#runScript(step, `exec ${words.map(shellQuote).join(' ')}`, limits, network);
  }

  async #runScript(step: Step, script: string, limits: Limits, network?: NetworkAccess): Promise<Performed> {
    const { sandbox, image, signal } = this.#machine;
    const stem = `${SCRATCH}/steps/${++this.#count}`;
    const files = {
      GITHUB_ENV: `${stem}.env`,
      GITHUB_PATH: `${stem}.path`,
      GITHUB_OUTPUT: `${stem}.output`,
      GITHUB_STATE: `${stem}.state`,
      GITHUB_STEP_SUMMARY: `${stem}.summary`,
    };
    await Promise.all([
      sandbox.writeFile(stem, `${script}\n`),
      ...Object.values(files).map((file) => sandbox.writeFile(file, '')),
    ]);
    await this.#endEarlierRun(step);
    const result = await withPublicRepositories(network, this.#machine, (access) =>
      sandbox.run({
        argv: (step.shell ?? DEFAULT_SHELL).split(/\s+/).map((word) => word.replace(/['"]?\{0\}['"]?/, stem)),
        cwd: step.cwd,
        env: { ...image.env, CI: 'true', ...step.env, ...files },
        timeoutMs: limits.timeoutMs,
        maxOutputBytes: limits.maxOutputBytes,
        outputFile: limits.outputFile,
        network: access && { ...access, installScripts: INSTALL_SCRIPTS },
        // As in CI, a server that one of a workflow's steps starts is there for the next.
        leaveRunning: step.id !== undefined && step.id !== this.#lastStep,
        signal,
      }),
    );
    if (result.leftRunning) this.#lingering.set(files.GITHUB_STATE, step);
    const [env = '', path = '', output = ''] = await Promise.all(
      [files.GITHUB_ENV, files.GITHUB_PATH, files.GITHUB_OUTPUT].map((file) => this.#readHandover(file)),
    );
    const printed = parseCommands(result.stdout, step.env);
    const handover = {
      env: { ...printed.env, ...parseVariables(env) },
      path: [...printed.path, ...path.split(/\r?\n/).filter((line) => line !== '' && !line.includes('\0'))],
      outputs: { ...printed.outputs, ...parseVariables(output) },
    };
    return { result, handover };
  }

  /** A workspace runs its check again and again, and what the last run started would still serve the old code. */
  async #endEarlierRun(next: Step): Promise<void> {
    for (const [mark, step] of this.#lingering) {
      if (step.id !== next.id) continue;
      this.#lingering.delete(mark);
      await this.#machine.sandbox.run({ argv: ['sh', '-c', END_MARKED, `GITHUB_STATE=${mark}`], timeoutMs: 60_000 });
    }
  }

  /** A step that leaves something unreadable there hands nothing on. */
  async #readHandover(file: string): Promise<string | undefined> {
    return (await this.#machine.sandbox.readFile(file, MAX_HANDOVER_BYTES).catch(() => null))?.toString();
  }
}
