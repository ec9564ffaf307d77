import { type CommandResult, type NetworkAccess, type Sandbox, SCRATCH } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { recordStep, resolveStep, type StepState } from '../workflow/step-state.ts';
import type { StepOptions } from './workspace.ts';

const DEFAULT_SHELL = 'bash -e {0}';
const MAX_HANDOVER_BYTES = 2 ** 20;

function skippedResult(): CommandResult {
  const network = { reached: [], refused: [] };
  return { exitCode: 0, stdout: '', output: '', truncated: false, killedBy: null, durationMs: 0, network };
}

/** Runs steps as a CI runner does: each sees the variables, `PATH` and outputs that earlier ones handed on. */
export class StepRunner {
  readonly #sandbox: Sandbox;
  readonly #signal: AbortSignal | undefined;
  #count = 0;
  state: StepState;

  constructor(sandbox: Sandbox, state: StepState, signal?: AbortSignal) {
    this.#sandbox = sandbox;
    this.state = state;
    this.#signal = signal;
  }

  get env(): Record<string, string> {
    const env: Record<string, string> = { ...this.#sandbox.env, CI: 'true', ...this.state.env };
    return { ...env, PATH: [...this.state.path, env.PATH].join(':') };
  }

  async run(planned: Step, options: Omit<StepOptions, 'registries'>, network?: NetworkAccess): Promise<CommandResult> {
    const step = resolveStep(planned, this.state, this.state.env.PATH ?? this.#sandbox.env.PATH);
    if (!step) {
      this.state = recordStep(this.state, planned, {}, null);
      return skippedResult();
    }
    const stem = `${SCRATCH}/steps/${++this.#count}`;
    const files = {
      GITHUB_ENV: `${stem}.env`,
      GITHUB_PATH: `${stem}.path`,
      GITHUB_OUTPUT: `${stem}.output`,
      GITHUB_STEP_SUMMARY: `${stem}.summary`,
    };
    await this.#sandbox.writeFile(stem, `${step.run}\n`);
    const result = await this.#sandbox.run({
      argv: (step.shell ?? DEFAULT_SHELL).split(/\s+/).map((word) => word.replace(/['"]?\{0\}['"]?/, stem)),
      cwd: step.cwd,
      env: { CI: 'true', ...step.env, ...files },
      timeoutMs: options.timeoutMs,
      maxOutputBytes: options.maxOutputBytes,
      outputFile: options.outputFile,
      network,
      signal: this.#signal,
    });
    const [env, path, output] = await Promise.all(
      [files.GITHUB_ENV, files.GITHUB_PATH, files.GITHUB_OUTPUT].map((file) => this.#readHandover(file)),
    );
    this.state = recordStep(this.state, step, { env, path, output }, result.exitCode);
    return result;
  }

  /** A step that leaves something unreadable there hands nothing on. */
  async #readHandover(file: string): Promise<string | undefined> {
    return (await this.#sandbox.readFile(file, MAX_HANDOVER_BYTES).catch(() => null))?.toString();
  }
}
