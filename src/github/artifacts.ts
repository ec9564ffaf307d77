import { buffer } from 'node:stream/consumers';
import type { GitHub } from './app.ts';
import { optional } from './errors.ts';

export interface Artifact {
  id: number;
  name: string;
  bytes: number;
}

/** An artifact is held in memory while it is unpacked. */
const MAX_BYTES = 256 * 2 ** 20;
const DOWNLOAD_MS = 10 * 60_000;

/** Those that have not expired, newest first: a run's attempts may each have left one of the same name. */
export async function listArtifacts({ octokit, repo }: GitHub, runId: number): Promise<Artifact[]> {
  const query = { ...repo, run_id: runId, per_page: 100 };
  const listed = (await optional(octokit.paginate(octokit.actions.listWorkflowRunArtifacts, query))) ?? [];
  const kept = listed.filter(({ expired }) => !expired).sort((a, b) => b.id - a.id);
  return kept.map(({ id, name, size_in_bytes: bytes }) => ({ id, name, bytes }));
}

/** The zip file, or null when it is gone or too large. */
export async function downloadArtifact({ octokit, repo }: GitHub, { id, bytes }: Artifact): Promise<Uint8Array | null> {
  if (bytes > MAX_BYTES) return null;
  const request = { parseSuccessResponseBody: false, signal: AbortSignal.timeout(DOWNLOAD_MS) };
  const wanted = { ...repo, artifact_id: id, archive_format: 'zip', request };
  const found = await optional(octokit.actions.downloadArtifact(wanted));
  return found && buffer(found.data as AsyncIterable<Uint8Array>);
}
