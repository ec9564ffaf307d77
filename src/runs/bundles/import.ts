import { readFile, stat } from 'node:fs/promises';
import { z } from 'zod';
import { messageOf, UsageError } from '../../domain/errors.ts';
import { stepsOf, type TraceEvent } from '../../domain/events.ts';
import { isNote } from '../../domain/notes.ts';
import type { RunStore } from '../run-store.ts';
import { blobName, blobsOf } from '../trace.ts';
import { parseTrace } from '../trace-format.ts';
import { type Files, unpack } from './archive.ts';
import { BUNDLE_VERSION, blobFile, LARGEST_BUNDLE_BYTES, type Manifest, manifestSchema, traceFile } from './format.ts';

const COMMIT_ID = /^[0-9a-f]{40,64}$/;

interface BundledRun {
  runId: string;
  events: TraceEvent[];
  blobs: Files;
}

export interface Bundle {
  runId: string;
  runs: BundledRun[];
}

function tooLarge(file: string): UsageError {
  return new UsageError(
    `${file} is too large: a bundle may hold ${LARGEST_BUNDLE_BYTES / 2 ** 20} MiB.`,
    'Nothing was imported.',
  );
}

function readManifest(file: string, files: Files): Manifest {
  const json: unknown = JSON.parse(files.get('manifest.json') ?? 'null');
  const version = z.object({ version: z.number() }).safeParse(json).data?.version ?? 0;
  if (version > BUNDLE_VERSION) {
    throw new UsageError(
      `${file} has bundle format ${version}, and this release reads up to ${BUNDLE_VERSION}.`,
      'Upgrade agent-fix to open it.',
    );
  }
  const manifest = manifestSchema.safeParse(json).data;
  if (!manifest?.runs.includes(manifest.runId)) throw new Error('it has no valid manifest.json');
  for (const name of new Set([...files.keys(), ...Object.keys(manifest.files)])) {
    const intact =
      name === 'manifest.json' || (files.has(name) && manifest.files[name] === blobName(files.get(name) ?? ''));
    if (!intact) throw new Error(`${name} does not match the manifest`);
  }
  return manifest;
}

/** A bundle is somebody else's file: its task gets no credentials, writes no cache, and hands git only commit ids. */
function distrusted(event: TraceEvent): TraceEvent {
  if (event.type !== 'run.started') return event;
  const { commit, goodCommit = commit } = event.task;
  if (!COMMIT_ID.test(commit) || !COMMIT_ID.test(goodCommit)) throw new Error('its task names no commit id');
  return { ...event, task: { ...event.task, trusted: false, registryCredentials: undefined } };
}

function isWhole(events: readonly TraceEvent[]): boolean {
  const numbered = (series: TraceEvent[], prefix: string): boolean =>
    series.every(({ id }, index) => id === `${prefix}${index + 1}`);
  const opens = events[0]?.type === 'run.admitted' || events[0]?.type === 'run.started';
  return opens && numbered(stepsOf(events), 'e') && numbered(events.filter(isNote), 'n');
}

function readRun(files: Files, runId: string): BundledRun {
  const events = parseTrace(files.get(traceFile(runId)) ?? '', traceFile(runId)).map(distrusted);
  if (!isWhole(events)) throw new Error(`${traceFile(runId)} is not a whole trace`);
  const blobs: Files = new Map();
  for (const name of blobsOf(events)) {
    const content = /^[0-9a-f]{64}$/.test(name) ? files.get(blobFile(runId, name)) : undefined;
    if (content === undefined) throw new Error(`${blobFile(runId, name)} is missing`);
    blobs.set(name, content);
  }
  return { runId, events, blobs };
}

/** Checks the whole bundle before anything of it is used. */
export async function readBundle(file: string): Promise<Bundle> {
  const stats = await stat(file).catch(() => null);
  if (!stats?.isFile())
    throw new UsageError(`There is no file ${file}.`, 'Give a bundle made by `agent-fix runs export`.');
  if (stats.size > LARGEST_BUNDLE_BYTES) throw tooLarge(file);
  try {
    const files = await unpack(await readFile(file), LARGEST_BUNDLE_BYTES);
    const { runId, runs } = readManifest(file, files);
    return { runId, runs: [...new Set(runs)].map((id) => readRun(files, id)) };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(file);
    throw new UsageError(
      `${file} is damaged or is not a bundle: ${messageOf(error)}.`,
      'Nothing was imported. Export it again.',
    );
  }
}

/** Never overwrites: of a run that is already in the store, only events that it lacks are added. */
export async function importBundle(store: RunStore, { runs }: Bundle): Promise<void> {
  for (const { runId, events, blobs } of runs) {
    const known = (await store.read(runId)) ?? [];
    const knownBlobs = blobsOf(known);
    for (const [name, content] of blobs) {
      if (!knownBlobs.includes(name)) await store.writeBlob(runId, name, content);
    }
    const knownIds = new Set(known.map(({ id }) => id));
    for (const event of events.filter(({ id }) => !knownIds.has(id))) await store.append(runId, event);
  }
}
