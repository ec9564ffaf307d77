import { z } from 'zod';
import { findRun, listJobs, type RunAttempt } from '../../../src/github/actions.ts';
import type { GitHub } from '../../../src/github/app.ts';
import { isRed } from '../../../src/github/ci-names.ts';
import { optional } from '../../../src/github/errors.ts';
import { withLock } from '../../../src/queue/lock.ts';
import { decideOnce } from '../../../src/queue/memo.ts';
import { redRunOf } from '../../../src/webhooks/ci-events.ts';
import { openClone } from '../clone.ts';
import type { WorkerContext } from '../context.ts';
import { standingsIn } from './standing.ts';
import { hasHarmlessFollowers } from './started.ts';

type Context = WorkerContext & { github: GitHub };
type WorkflowRun = NonNullable<Awaited<ReturnType<typeof findRun>>>;

const TEST_EVENTS = ['push', 'pull_request', 'schedule'];

/** GitHub reruns every failed or cancelled job and all that wait for them, so each must be known to be harmless. */
async function isOnlyTests({ github, services, settings }: Context, run: WorkflowRun): Promise<boolean> {
  const described = redRunOf(run);
  const { path, event } = described;
  const jobs = await listJobs(github, described);
  if (!jobs || !path || !TEST_EVENTS.includes(event)) return false;
  const again = jobs.filter(({ conclusion }) => isRed(conclusion) || conclusion === 'cancelled');
  const clone = await openClone(github, { cacheFolder: services.cacheFolder, gitEnv: settings.gitEnv });
  // A pull request's workflow is the merge of both sides' files.
  const bases = event === 'pull_request' ? (run.pull_requests ?? []).map(({ base }) => base.sha) : [];
  for (const revision of [run.head_sha, ...bases]) {
    const commit = await clone.fetch(revision);
    if (revision !== run.head_sha && (await clone.repository.readFile(commit, path)) === null) continue;
    const standingOf = standingsIn({ repository: clone.repository, commit, path, event });
    for (const { name } of again) if (!(await standingOf(name)).harmless) return false;
  }
  return again.length > 0 && hasHarmlessFollowers(clone, path);
}

/** Only a run's first attempt is ever rerun, which is what makes it once. Returns whether a second one follows. */
async function ensureRerun(context: Context, { id, attempt }: RunAttempt): Promise<boolean> {
  const { github } = context;
  const run = attempt === 1 && (await findRun(github, id));
  if (!run) return false;
  if ((run.run_attempt ?? 1) > 1 || run.status !== 'completed') return true;
  if (!(await isOnlyTests(context, run))) return false;
  return (await optional(github.octokit.actions.reRunWorkflowFailedJobs({ ...github.repo, run_id: id }))) !== null;
}

/** Several causes may share a workflow run, which is still rerun only once. */
export function rerunOnce(context: Context, owner: string, attempt: RunAttempt): Promise<boolean> {
  const { redis } = context.state;
  const name = `rerun:${context.github.repositoryId}:${attempt.id}:${attempt.attempt}`;
  const ask = (): Promise<boolean> => decideOnce(redis, name, z.boolean(), () => ensureRerun(context, attempt));
  return withLock(redis, { name, owner }, ask);
}
