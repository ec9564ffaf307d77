import { type Proof, proofSchema, type Verdict } from '../../src/domain/proof.ts';
import type { RepairResult } from '../../src/domain/result.ts';
import { scrub } from '../../src/domain/scrub.ts';
import type { Task } from '../../src/domain/task.ts';
import { decideOnce } from '../../src/queue/memo.ts';
import { folded, paragraphs } from '../report/parts.ts';
import { renderProof } from '../report/proof.ts';
import type { Assignment } from './assignment.ts';
import type { Run } from './context.ts';
import { pipelineInput } from './pipeline-input.ts';

/** A commit to be made. Its tree is always one that a proof has run on. */
export interface Candidate {
  parent: string;
  /** A second parent: the target branch's commit, when this one merges it. */
  merged?: string;
  tree: string;
  /** The commit against which the tree was proven. */
  provenOn: string;
  verdict: Verdict;
  report: string;
}

/** Null when the patch does not give the tree that the proof names. */
export async function provenCandidate(
  run: Run,
  assignment: Assignment,
  result: RepairResult,
): Promise<Candidate | null> {
  const { commit } = assignment.task;
  const applied = await run.clone.repository.applyPatch(commit, result.patch);
  if (!('tree' in applied) || applied.tree !== result.tree || !result.verdict || result.verdict === 'refused')
    return null;
  return {
    parent: assignment.start,
    tree: applied.tree,
    provenOn: commit,
    verdict: result.verdict,
    report: result.report,
  };
}

export function treeOf({ clone }: Run, commit: string): Promise<string> {
  return clone.read('rev-parse', `${commit}^{tree}`);
}

/** Proves a tree against a task's commit, without a model. Null when the proof refuses it. */
export async function proveOn(run: Run, given: Task, tree: string): Promise<Proof | null> {
  const { clone } = run;
  const { repository } = clone;
  // The base of CI's merge commit is not in the history of the branch's own head.
  const task = {
    ...given,
    changeBase: given.changeBase && (await clone.read('merge-base', given.changeBase, given.commit)),
  };
  const input = { ...(await pipelineInput(run, task)), patch: await repository.diff(task.commit, tree) };
  const prove = (): Promise<Proof> => run.pipeline.verifyPatch(input, run.services);
  const proof = await decideOnce(run.state.redis, `${run.job.runId}:proof:${task.commit}:${tree}`, proofSchema, prove);
  return proof.verdict === 'refused' || proof.tree !== tree ? null : proof;
}

/** Carries the change over to another parent. That makes a new tree, so it is proven anew; null if that fails. */
export async function moveCandidate(
  run: Run,
  { task }: Assignment,
  candidate: Candidate,
  onto: Pick<Candidate, 'parent' | 'provenOn'>,
): Promise<Candidate | null> {
  const { repository } = run.clone;
  if ((await treeOf(run, onto.parent)) === (await treeOf(run, candidate.parent))) return { ...candidate, ...onto };
  const moved = await repository.applyPatch(onto.parent, await repository.diff(candidate.parent, candidate.tree));
  if (!('tree' in moved)) return null;

  const proof = await proveOn(run, { ...task, commit: onto.provenOn }, moved.tree);
  if (!proof) return null;

  const again = `The change was made on ${candidate.parent}, then carried over to ${onto.parent} and proven again.`;
  const shown = scrub(renderProof(proof));
  const lowered = proof.verdict === 'review' && candidate.verdict === 'verified';
  const report = lowered
    ? paragraphs(again, shown, folded('The first proof', candidate.report))
    : paragraphs(candidate.report, again, folded('The proof of the tree that was pushed', shown));
  return { ...onto, tree: moved.tree, verdict: lowered ? 'review' : candidate.verdict, report };
}
