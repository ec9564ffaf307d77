import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { showProgress } from '../../cli/local-run.ts';
import { UsageError } from '../../src/domain/errors.ts';
import { lastEvent } from '../../src/domain/events.ts';
import type { RepairResult } from '../../src/domain/result.ts';
import { readBundle } from '../../src/runs/bundles/import.ts';
import { createFolderStore } from '../../src/runs/folder-store.ts';
import { newRunId } from '../../src/runs/run-id.ts';
import { openTrace } from '../../src/runs/trace.ts';
import { repair } from '../../worker/pipeline/repair.ts';
import type { BugCase, RedRunCase } from './cases.ts';
import { cutHistory, findClone } from './checkout.ts';
import { runPeer } from './peer.ts';
import { type Bench, type PreparedCase, prepareCase } from './prepared-case.ts';
import type { Row } from './results.ts';

type Solution = Pick<Row, 'outcome' | 'verdict' | 'patch' | 'usage' | 'seconds'>;

/** Each case has a store of its own: no case gets hints from another, and an interrupted one goes on where it was. */
async function repairOnce(
  id: string,
  { task, repository, config }: Pick<PreparedCase, 'task' | 'repository' | 'config'>,
  bench: Bench,
): Promise<RepairResult & { seconds: number }> {
  const store = createFolderStore(path.join(bench.outFolder, id, 'runs'));
  const [runId = newRunId()] = await store.list();
  const trace = await openTrace(store, runId, showProgress);
  const result = await repair({ task, repository, config, trace }, { ...bench.services, store });
  const [first, last] = [trace.events[0], trace.events.at(-1)].map((event) => Date.parse(event?.time ?? ''));
  return { ...result, seconds: Math.round((Number(last) - Number(first)) / 1000) };
}

async function solveByPeer(id: string, prepared: PreparedCase, { services, outFolder }: Bench): Promise<Solution> {
  const started = performance.now();
  const { patch, usage, conversation } = await runPeer(prepared, services, services.models.main);
  await writeFile(path.join(outFolder, id, 'conversation.json'), JSON.stringify(conversation, null, 2));
  const seconds = Math.round((performance.now() - started) / 1000);
  return { outcome: patch ? 'fixed' : 'not_fixed', verdict: null, patch, usage, seconds };
}

export async function runCase(given: BugCase | RedRunCase, bench: Bench): Promise<Row> {
  const prepared = await prepareCase(given, bench);
  const solve = bench.solver === 'agent-fix' ? repairOnce : solveByPeer;
  const { outcome, verdict, usage, seconds, patch: found } = await solve(given.id, prepared, bench);
  const patch = outcome === 'fixed' ? found : '';
  const applied = patch === '' ? null : await prepared.repository.applyPatch(prepared.task.commit, patch);
  const grade = applied && 'tree' in applied ? await prepared.gradeTree(applied.tree) : { solved: false, failing: [] };
  return { id: given.id, outcome, verdict, ...grade, patch, usage, seconds };
}

/** An incident has no upstream tests, so it counts as solved when the proof verifies the new patch. */
export async function runIncident(id: string, file: string, bench: Bench): Promise<Row> {
  const { runId, runs } = await readBundle(file);
  const past = lastEvent(runs.find((run) => run.runId === runId)?.events ?? [], 'run.started')?.task;
  if (!past) throw new UsageError(`${file} holds no task.`, 'Export the run again.');
  const clone = findClone(bench.reposFolder, past.localPath ? path.basename(past.localPath) : past.repository);
  const repository = await cutHistory(clone, past.commit, path.join(bench.outFolder, id, 'repository.git'));
  const task = { ...past, rerun: undefined, trusted: false };
  const { outcome, verdict, patch, usage, seconds } = await repairOnce(
    id,
    { task, repository, config: bench.config },
    bench,
  );
  return { id, outcome, verdict, solved: verdict === 'verified', failing: [], patch, usage, seconds };
}
