import { nullIfRefused } from '../code/git/run-git.ts';
import { isAncestor } from '../replay/environment/store.ts';
import type { Assignment } from './assignment.ts';
import { type Candidate, moveCandidate } from './candidate.ts';
import type { Run } from './context.ts';

/**
 * GitHub takes a workflow file from the App only if some branch has it as it is. So a fix whose base has changed its
 * workflows since is carried to where the base is now, and proven again.
 */
export async function onCurrentWorkflows(run: Run, assignment: Assignment, candidate: Candidate): Promise<Candidate> {
  const { clone } = run;
  const tip = await clone.fetch(`refs/heads/${assignment.base}`);
  const workflowsAt = (commit: string): Promise<string | null> =>
    clone.read('rev-parse', '--verify', `${commit}:.github/workflows`).catch(nullIfRefused);
  const stale =
    (await workflowsAt(candidate.parent)) !== (await workflowsAt(tip)) &&
    (await isAncestor(clone.repository, candidate.parent, tip));
  return (stale && (await moveCandidate(run, assignment, candidate, { parent: tip, provenOn: tip }))) || candidate;
}
