/** No sandbox can start on this machine until a person mends the set-up. */
export class SandboxUnavailableError extends Error {
  override readonly name = 'SandboxUnavailableError';
  readonly problem: string;
  readonly remedy: string;

  constructor(problem: string, remedy: string) {
    super(`${problem}\n${remedy}`);
    this.problem = problem;
    this.remedy = remedy;
  }
}

export class MissingLayerError extends Error {
  override readonly name = 'MissingLayerError';

  constructor(layer: string) {
    super(`There is no sandbox layer named ${layer}. It may have been pruned.`);
  }
}

/** conda-forge has no packages that satisfy these specs, or had none at the date asked for. */
export class NoSuchPackageError extends Error {
  override readonly name = 'NoSuchPackageError';
  readonly specs: readonly string[];

  constructor(specs: readonly string[], reason: string) {
    super(`conda-forge cannot provide ${specs.join(', ')}: ${reason}`);
    this.specs = specs;
  }
}

/** It may pass, so a queued job is tried again. */
export class ChannelUnavailableError extends Error {
  override readonly name = 'ChannelUnavailableError';

  constructor(subject: string, cause: string) {
    super(
      `Cannot fetch ${subject} from conda-forge (${cause}). Let the worker reach it, or name a mirror in AGENT_FIX_CONDA_CHANNEL.`,
    );
  }
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}
