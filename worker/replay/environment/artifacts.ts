import { SCRATCH } from '../../../sandbox/sandbox.ts';

export const ARCHIVE = `${SCRATCH}/artifact`;
export const ARCHIVE_TIMEOUT_MS = 5 * 60_000;
export const MAX_ARTIFACT_BYTES = 500 * 2 ** 20;

export interface Artifact {
  name: string;
  /** GitHub serves zip files; a job that ran here leaves tar files. */
  format: 'zip' | 'tar';
  content: Uint8Array;
}

/** A job's end of the artifact service. */
export interface JobArtifacts {
  /** With `one`, it stops at the first that is wanted. */
  download(isWanted: (name: string) => boolean, one: boolean): Promise<Artifact[]>;
  upload?(artifact: Artifact): void;
}
