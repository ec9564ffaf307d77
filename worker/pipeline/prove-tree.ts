import type { Proof } from '../../src/domain/proof.ts';
import { proofOf } from '../../src/runs/candidates.ts';
import { recordProof } from '../agent/run.ts';
import { prove } from '../proof/prove.ts';
import { proofContext } from './proof-context.ts';
import { type Investigation, replayOptionsOf } from './run.ts';

/** Puts a tree through the proof, which sees nothing of who made it. One tree is proven once in a run. */
export async function proveTree(run: Investigation, tree: string): Promise<Proof> {
  const { trace, repository, task, reproduction } = run;
  const known = proofOf(trace.events, tree);
  if (known) return known.proof;
  await trace.append({ type: 'stage.started', stage: 'proof' });
  const options = replayOptionsOf(run);
  const { timeoutMs, onProgress } = options;
  const { failingTests, kind, outcome, culprit } = reproduction;
  const proof = await prove({
    ...proofContext(run.environment, run.control, options),
    environment: run.environment,
    patch: await repository.diff(task.commit, tree),
    before: outcome === 'flaky' ? undefined : run.baseline,
    confirmed: outcome === 'reproduced' && reproduction.repeats.failures > 1,
    // What fails beside a bug report may have nothing to do with it.
    reported: task.issue === undefined ? { failingTests, kind, flaky: outcome === 'flaky' } : undefined,
    history: { changeBase: task.changeBase, goodCommit: task.goodCommit, culprit },
    timeoutMs,
    onProgress,
    protectedPaths: run.config.protectedPaths,
    patchLines: run.limits.patchLines,
  });
  await recordProof(run, tree, proof);
  return proof;
}
