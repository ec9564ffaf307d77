import type { Repository } from '../../code/git/repository.ts';
import { expand } from '../../replay/workflow/expressions.ts';
import { findJob } from '../../replay/workflow/find-job.ts';
import { type Leg, scopeOf, startWorkflow } from '../../replay/workflow/legs.ts';
import { nullIfUnusable } from '../../replay/workflow/unusable.ts';
import { WorkflowFiles } from '../../replay/workflow/workflow-files.ts';
import {
  calledPath,
  dependentsOf,
  jobsOf,
  outlinesOf,
  type PlacedJob,
  type ReadOutline,
  withCalledJobs,
} from './outline.ts';
import { deploys, isHarmless, isNamedAsDeployment } from './privileges.ts';

/** What a workflow says of one of its jobs. */
export interface Standing {
  deploys: boolean;
  /** It has `continue-on-error`. */
  mayFail: boolean;
  /** Neither it nor a job that waits for it could change anything, were they run again. */
  harmless: boolean;
}

export interface WorkflowAt {
  repository: Repository;
  commit: string;
  path: string;
  event: string;
}

/** The leg's own job and its callers, and all that GitHub would start again with them. */
async function surroundings(read: ReadOutline, leg: Leg): Promise<{ own: PlacedJob[]; later: PlacedJob[] }> {
  const own: PlacedJob[] = [];
  const later: PlacedJob[] = [];
  const { paths } = leg.invocation;
  for (const [depth, path] of paths.entries()) {
    const workflow = await read(path);
    if (!workflow) return { own: [], later: [] };
    const next = paths[depth + 1];
    const here = jobsOf(workflow).filter(({ id, job }) => (next ? calledPath(job) === next : id === leg.id));
    own.push(...here);
    later.push(
      ...dependentsOf(
        workflow,
        here.map(({ id }) => id),
      ),
    );
  }
  return { own, later: await withCalledJobs(read, later) };
}

/** Gives the standing of a job by the name that GitHub shows. Of one that cannot be found, only the name is known. */
export function standingsIn({ repository, commit, path, event }: WorkflowAt): (name: string) => Promise<Standing> {
  const files = new WorkflowFiles(repository, commit);
  const read = outlinesOf(repository, commit);

  return async (name) => {
    const found = await startWorkflow(files, path, { event, commit })
      .then((invocation) => findJob(invocation, name))
      .catch(nullIfUnusable);
    const { own, later } = found ? await surroundings(read, found.leg) : { own: [], later: [] };
    const job = own.at(-1)?.job;
    if (!found || !job) {
      return { deploys: isNamedAsDeployment(name), mayFail: false, harmless: false };
    }
    const allowance = job['continue-on-error'];
    const evaluate = async (): Promise<unknown> => expand(String(allowance ?? ''), scopeOf(found.leg));
    return {
      deploys: own.some(deploys),
      mayFail: String(await evaluate().catch(nullIfUnusable)) === 'true',
      harmless: [...own, ...later].every(isHarmless),
    };
  };
}
