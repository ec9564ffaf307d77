import type { Proof } from '../../src/domain/proof.ts';
import { proofOf } from '../../src/runs/candidates.ts';
import { type AgentRun, recordProof } from '../agent/run.ts';
import { prove } from '../proof/prove.ts';
import { type Preparation, prepareOtherJobs, proofContext } from './proof-context.ts';
import { type Investigation, replayOptionsOf } from './run.ts';

/** Puts a tree through the proof, which sees nothing of who made it. One tree is proven once in a run. */
export async function proveTree(run: Investigation, tree: string, preparation?: Preparation): Promise<Proof> {
  const { trace, repository, task, reproduction } = run;
  const known = proofOf(trace.events, tree);
  if (known) return known.proof;
  await trace.append({ type: 'stage.started', stage: 'proof' });
  const options = replayOptionsOf(run);
  const { timeoutMs, onProgress } = options;
  const { failingTests, kind, outcome, culprit } = reproduction;
  const { control, otherJobs } = proofContext(run.environment, run.control, options);
  const proof = await prove({
    control,
    async otherJobs(changed) {
      await preparation?.finish();
      return otherJobs(changed);
    },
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

/** Lets the agent work, and meanwhile gets ready what its proofs will need. */
export async function withProofs(run: Investigation, work: (run: AgentRun) => Promise<void>): Promise<void> {
  const preparation = prepareOtherJobs(run.environment, replayOptionsOf(run));
  await work({ ...run, prove: (tree) => proveTree(run, tree, preparation) }).finally(preparation.cancel);
}
