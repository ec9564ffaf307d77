import type { Finding } from '../../domain/diagnosis.ts';
import { lastEvent, type TraceEvent } from '../../domain/events.ts';
import { scrub } from '../../domain/scrub.ts';
import { type Incident, incidentOf, incidentsIn } from '../incident.ts';
import { patchOf, unappliable, wasMasked } from '../patch.ts';
import type { RunStore } from '../run-store.ts';
import { blobName, blobsOf } from '../trace.ts';
import { type Files, pack } from './archive.ts';
import { BUNDLE_VERSION, blobFile, type Manifest, traceFile } from './format.ts';

/** A call's arguments are JSON within JSON, and have to stay JSON for a replay. */
function scrubArguments(text: string): string {
  try {
    return scrubbedJson(JSON.parse(text));
  } catch {
    return scrub(text);
  }
}

function scrubbedJson(value: unknown, indent?: number): string {
  return JSON.stringify(
    value,
    (key, part: unknown) => {
      // The provider's own copy of a reply is opaque, so it cannot be scrubbed.
      if (key === 'native') return undefined;
      if (typeof part !== 'string') return part;
      return key === 'arguments' ? scrubArguments(part) : scrub(part);
    },
    indent,
  );
}

async function rerunsOf(store: RunStore, runId: string): Promise<Incident[]> {
  const reruns: Incident[] = [];
  for await (const incident of incidentsIn(store)) {
    if (incident.task.rerun?.runId === runId) reruns.push(incident);
  }
  return reruns;
}

/** Adds a run and those that it continues, and returns their ids. */
async function addRun(files: Files, store: RunStore, runId: string | undefined): Promise<string[]> {
  const events = runId === undefined || files.has(traceFile(runId)) ? null : await store.read(runId);
  if (runId === undefined || events === null) return [];
  files.set(traceFile(runId), events.map((event) => `${scrubbedJson(event)}\n`).join(''));
  for (const name of blobsOf(events))
    files.set(blobFile(runId, name), scrub((await store.readBlob(runId, name)) ?? ''));
  return [runId, ...(await addRun(files, store, lastEvent(events, 'run.started')?.task.rerun?.runId))];
}

/** Packs a run as an incident bundle, with tokens, keys and e-mail addresses masked in every file. */
export async function exportBundle(
  store: RunStore,
  runId: string,
  events: readonly TraceEvent[],
  findings: readonly Finding[],
): Promise<{ bytes: Buffer; patchApplies: boolean }> {
  const incident = incidentOf(runId, events);
  const reruns = await rerunsOf(store, runId);
  const cause = incident?.mistake ?? reruns.find((rerun) => rerun.mistake)?.mistake ?? null;
  const patch = await patchOf(store, runId, events);
  const patchApplies = scrub(patch) === patch && !(await wasMasked(store, runId, events, patch));
  const files: Files = new Map([
    ['diagnosis.json', scrubbedJson({ findings, cause }, 2)],
    ['patch.diff', patchApplies ? patch : unappliable(scrub(patch))],
    ['report.md', scrub(incident?.result?.report ?? '')],
    [
      'reruns.json',
      scrubbedJson(
        reruns.flatMap((rerun) => rerun.result ?? []),
        2,
      ),
    ],
  ]);
  const runs: string[] = [];
  for (const id of [runId, ...reruns.map((rerun) => rerun.runId)]) runs.push(...(await addRun(files, store, id)));
  const digests = Object.fromEntries([...files].map(([name, content]) => [name, blobName(content)]));
  const manifest: Manifest = {
    format: 'agent-fix-incident',
    version: BUNDLE_VERSION,
    runId,
    runs,
    patchApplies,
    files: digests,
  };
  return { bytes: await pack(new Map([['manifest.json', JSON.stringify(manifest, null, 2)], ...files])), patchApplies };
}
