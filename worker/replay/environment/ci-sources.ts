import type { PublicRepositories } from '../../code/git/public-repositories.ts';

/** The artifacts of the run that failed. */
export interface RunArtifacts {
  /** Leaves out those that have expired. */
  names(): Promise<string[]>;
  /** The zip file as GitHub serves it, or null when it is gone or too large. */
  download(name: string): Promise<Uint8Array | null>;
}

/** What a replay can draw on besides the repository. */
export interface CiSources {
  /** Left out, other repositories' actions and workflows cannot be replayed. */
  repositories?: PublicRepositories;
  /** Opens the failed job's log. It may be called more than once. */
  ciLog?: () => AsyncIterable<Uint8Array>;
  artifacts?: RunArtifacts;
}
