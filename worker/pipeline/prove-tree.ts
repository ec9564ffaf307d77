import type { Proof } from '../../src/domain/proof.ts';
import { proofOf } from '../../src/runs/candidates.ts';
import { prove } from '../proof/prove.ts';
import { commandTimeoutMs, type Investigation } from './run.ts';

export async function recordProof(
  { trace, repository, task }: Investigation,
  tree: string,
  proof: Proof,
): Promise<void> {
  await trace.append({
    type: 'proof.finished',
    proof,
    patch: await trace.saveBlob(await repository.diff(task.commit, tree)),
  });
}

/** Puts a tree through the proof, which sees nothing of who made it. One tree is proven once in a run. */
export async function proveTree(run: Investigation, tree: string): Promise<Proof> {
  const { trace, repository, task, reproduction } = run;
  const known = proofOf(trace.events, tree);
  if (known) return known.proof;
  await trace.append({ type: 'stage.started', stage: 'proof' });
  const proof = await prove({
    environment: run.environment,
    patch: await repository.diff(task.commit, tree),
    before: reproduction.outcome === 'flaky' ? undefined : run.baseline,
    // What fails beside a bug report may have nothing to do with it.
    reported:
      task.issue === undefined ? { failingTests: reproduction.failingTests, kind: reproduction.kind } : undefined,
    timeoutMs: commandTimeoutMs(run),
    protectedPaths: run.config.protectedPaths,
    patchLines: run.limits.patchLines,
  });
  await recordProof(run, tree, proof);
  return proof;
}
