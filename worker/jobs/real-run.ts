import type { CiRun } from '../../src/domain/ci-run.ts';
import type { SubjectOf } from '../../src/domain/job.ts';
import {
  failureOf,
  findRun,
  listBranchRuns,
  listJobs,
  streamJobLog,
  type WorkflowRun,
} from '../../src/github/actions.ts';
import type { GitHub } from '../../src/github/app.ts';
import { downloadArtifact, listArtifacts } from '../../src/github/artifacts.ts';
import { optional } from '../../src/github/errors.ts';
import type { CiSources, RunArtifacts } from '../replay/environment/ci-sources.ts';
import type { Run } from './context.ts';

export interface RealRun extends Pick<CiSources, 'ciLog' | 'artifacts'> {
  ciRun?: CiRun;
}

type EventFacts = Pick<CiRun, 'ref' | 'baseRef' | 'headRef' | 'payload'>;

function artifactsOf(github: GitHub, runId: number): RunArtifacts {
  return {
    names: async () => [...new Set((await listArtifacts(github, runId)).map(({ name }) => name))],
    async download(name: string): Promise<Uint8Array | null> {
      const artifact = (await listArtifacts(github, runId)).find((each) => each.name === name);
      return artifact ? downloadArtifact(github, artifact) : null;
    },
  };
}

/** `mergedInto` is the base's commit in the merge that CI tested; GitHub itself only says where the base is now. */
async function pullEvent(
  { octokit, repo }: GitHub,
  run: WorkflowRun,
  number: number,
  mergedInto: string | undefined,
): Promise<EventFacts | null> {
  const pull = (await optional(octokit.pulls.get({ ...repo, pull_number: number })))?.data;
  if (!pull) return null;
  const { title, draft, user, labels, base, head } = pull;
  const side = ({ ref, repo: holder }: typeof head, sha: string): unknown => ({
    ref,
    sha,
    repo: holder && { full_name: holder.full_name, fork: holder.fork },
  });
  const described = {
    number,
    title,
    draft,
    user: { login: user.login },
    labels: labels.map(({ name }) => ({ name })),
    base: side(base, mergedInto ?? base.sha),
    head: side(head, run.head_sha),
  };
  const ref = run.event === 'pull_request' ? `refs/pull/${number}/merge` : `refs/heads/${base.ref}`;
  return { ref, baseRef: base.ref, headRef: head.ref, payload: { number, pull_request: described } };
}

/** The API does not keep a push's `before`. It is where the workflow's previous push run was, or else the parent. */
async function branchEvent({ github, clone }: Run, run: WorkflowRun, branch: string): Promise<EventFacts> {
  const ref = `refs/heads/${branch}`;
  if (run.event !== 'push') return { ref };
  const runs = await listBranchRuns(github, run.workflow_id, branch);
  const previous = runs.find(({ id, event, head_sha }) => id < run.id && event === 'push' && head_sha !== run.head_sha);
  const [parent] = (await clone.read('log', '-1', '--format=%P', await clone.fetch(run.head_sha))).split(' ');
  const before = previous?.head_sha ?? (parent || '0'.repeat(40));
  return { ref, payload: { ref, before, after: run.head_sha, head_commit: run.head_commit } };
}

/** What GitHub still has of the run that failed, for a replay of `commit`. */
export async function readRealRun(context: Run, subject: SubjectOf<'failure'>, commit: string): Promise<RealRun> {
  const { github, clone } = context;
  const { failure, pullNumber, branch } = subject;
  const run = failure.run && (await findRun(github, failure.run.id));
  if (!failure.run || !run) return {};
  const job = (await listJobs(github, failure.run))?.find(({ name }) => name === failure.name);
  const failed = job && (await failureOf(github, job));
  const parents = (await clone.read('log', '-1', '--format=%P', commit)).split(' ');
  const onPull = run.event.startsWith('pull_request') && pullNumber !== undefined;
  const mergedInto = onPull && parents[1] === run.head_sha ? parents[0] : undefined;
  const event =
    (onPull && (await pullEvent(github, run, pullNumber, mergedInto))) || (await branchEvent(context, run, branch));
  const repository = {
    id: github.repositoryId,
    name: github.repo.repo,
    full_name: clone.fullName,
    owner: { login: github.repo.owner },
    private: clone.private,
    fork: run.repository.fork,
    default_branch: clone.defaultBranch,
  };

  async function* ciLog(): AsyncGenerator<Uint8Array> {
    yield* (job && (await streamJobLog(github, job.id))) ?? [];
  }

  return {
    ciRun: {
      ...event,
      id: run.id,
      number: run.run_number,
      attempt: failure.run.attempt,
      actor: run.actor?.login,
      payload: { ...event.payload, repository, sender: { login: run.actor?.login } },
      failedStep: failed?.step,
      timedOut: failed?.timedOut,
    },
    ciLog: job && failure.triage ? ciLog : undefined,
    // What was built from another commit must not stand in for this one's build.
    artifacts: commit === run.head_sha || mergedInto ? artifactsOf(github, run.id) : undefined,
  };
}
