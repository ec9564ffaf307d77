import { codeSpan } from '../../../src/domain/markdown.ts';
import type { Repository } from '../../code/git/repository.ts';
import { workflowsStartedBy } from '../../replay/workflow/job-facts.ts';
import { WorkflowFiles } from '../../replay/workflow/workflow-files.ts';
import type { Clone } from '../clone.ts';
import { jobsOf, type Outline, outlinesOf, withCalledJobs } from './outline.ts';
import { holdsSecrets, isHarmless, runsOnOwnMachine } from './privileges.ts';

/** A push of `branch`, which builds on `parent`, with its pull request into `base`. */
export interface Proposal {
  branch: string;
  base: string;
  parent: string;
}

/** These services keep their secrets in settings that we cannot read. */
const OTHER_CI =
  /^(\.circleci\/config\.yml|\.buildkite\/.*|\.travis\.yml|\.?appveyor\.yml|azure-pipelines\.ya?ml|\.cirrus\.yml|\.drone\.yml|\.semaphore\/.*|cloudbuild\.ya?ml|Jenkinsfile)$/;

/** A push runs its own commit's workflows, a pull request its base's too, and `workflow_run` the default branch's. */
async function commitsThatDecide(clone: Clone, { base, parent }: Proposal): Promise<string[]> {
  return [...new Set([parent, await clone.fetch(`refs/heads/${base}`), await clone.defaultCommit()])];
}

async function otherCiFiles(repository: Repository, commit: string): Promise<string[]> {
  return (await repository.listFiles(commit)).filter((file) => OTHER_CI.test(file));
}

/** One that cannot be read here may still be one that GitHub runs. */
async function mayBePrivileged(repository: Repository, commit: string, path: string): Promise<boolean> {
  const read = outlinesOf(repository, commit);
  const workflow = await read(path);
  if (!workflow) return /\b(secrets|self-hosted)\b/i.test((await repository.readFile(commit, path)) ?? '');
  return (await withCalledJobs(read, jobsOf(workflow))).some((job) => holdsSecrets(job) || runsOnOwnMachine(job));
}

/** Names in `workflow_run` may be patterns, so any that is not plain counts as a match. */
function follows({ on }: Outline, started: readonly string[]): boolean {
  return on.workflow_run?.workflows?.some((name) => started.includes(name) || /[*?+[!]/.test(name)) ?? false;
}

async function allOutlines(repository: Repository, commit: string): Promise<Map<string, Outline | null>> {
  const read = outlinesOf(repository, commit);
  const paths = await new WorkflowFiles(repository, commit).workflowPaths();
  return new Map(await Promise.all(paths.map(async (path) => [path, await read(path)] as const)));
}

/** These workflows, and after them all that `workflow_run` starts in their wake. */
function withFollowers(outlines: ReadonlyMap<string, Outline | null>, paths: readonly string[]): string[] {
  const started = new Set(paths);
  for (const path of started) {
    const names = [path, outlines.get(path)?.name ?? path];
    for (const [other, outline] of outlines) if (outline && follows(outline, names)) started.add(other);
  }
  return [...started];
}

async function startedAt(repository: Repository, commit: string, { base, branch }: Proposal): Promise<string[]> {
  const outlines = await allOutlines(repository, commit);
  const started = await workflowsStartedBy(repository, commit, { base, head: branch });
  for (const [path, outline] of outlines) if (!outline || 'create' in outline.on) started.push(path);
  return withFollowers(outlines, started);
}

/** Each attempt at a run starts the default branch's `workflow_run` workflows anew, and a deployment may be one. */
export async function hasHarmlessFollowers(clone: Clone, path: string): Promise<boolean> {
  const outlines = await allOutlines(clone.repository, await clone.defaultCommit());
  const followers = withFollowers(outlines, [path]).slice(1);
  const jobs = followers.flatMap((follower) => outlines.get(follower) ?? []).flatMap(jobsOf);
  return (await withCalledJobs(async (called) => outlines.get(called) ?? null, jobs)).every(isHarmless);
}

/** The CI files with secrets or the owner's runners that the proposal may start, whatever their paths and conditions. */
export async function privilegedCiStartedBy(clone: Clone, proposal: Proposal): Promise<string[]> {
  const { repository } = clone;
  const found = new Set(await otherCiFiles(repository, proposal.parent));
  for (const commit of await commitsThatDecide(clone, proposal)) {
    for (const path of await startedAt(repository, commit, proposal)) {
      if (await mayBePrivileged(repository, commit, path)) found.add(path);
    }
  }
  return [...found];
}

/** One sentence on whether the repository's own CI will judge a pull request whose files are `tree`. */
export async function describeComingCi(clone: Clone, proposal: Proposal, tree: string): Promise<string> {
  const { repository } = clone;
  const { base, branch: head, parent } = proposal;
  const baseCommit = await clone.fetch(`refs/heads/${base}`);
  const changes = await repository.changes(await clone.read('merge-base', baseCommit, parent), tree);
  const changedFiles = changes.map(({ path }) => path);
  const started = [
    ...(await workflowsStartedBy(repository, parent, { base, head, changedFiles })),
    ...(await workflowsStartedBy(repository, baseCommit, { base, head, changedFiles })),
    ...(await otherCiFiles(repository, parent)),
  ];
  return started.length > 0
    ? "The repository's own CI on it is pending."
    : `No workflow runs for this change in a pull request into ${codeSpan(base)}, so expect no check from GitHub Actions there.`;
}
