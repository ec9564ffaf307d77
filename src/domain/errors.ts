/** A wrong call or set-up, which a person has to mend. Retrying cannot help. */
export class UsageError extends Error {
  override readonly name = 'UsageError';

  constructor(cause: string, remedy: string) {
    super(`${cause}\n${remedy}`);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The reason given to an abort when a run should end for good. Any other abort leaves the run to be resumed. */
export class Cancellation extends Error {
  override readonly name = 'Cancellation';
}
