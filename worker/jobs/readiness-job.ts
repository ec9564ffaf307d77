import { z } from 'zod';
import { type Config, tightenLimits } from '../../src/domain/config.ts';
import { messageOf, UsageError } from '../../src/domain/errors.ts';
import { parseStored } from '../../src/domain/job.ts';
import {
  type JobReadiness,
  jobReadinessSchema,
  type ReadinessJob,
  readinessJobSchema,
} from '../../src/domain/readiness.ts';
import { scrubSecrets } from '../../src/domain/scrub.ts';
import type { Task } from '../../src/domain/task.ts';
import type { GitHub } from '../../src/github/app.ts';
import { stickyCheckRun } from '../../src/github/check-run.ts';
import { stickyComment } from '../../src/github/comments.ts';
import { optional } from '../../src/github/errors.ts';
import { decideOnce, recall } from '../../src/queue/memo.ts';
import { readinessIdOf, writeReadiness } from '../../src/queue/readiness.ts';
import { nullIfRefused } from '../code/git/run-git.ts';
import { OutOfTime, startDeadline } from '../pipeline/deadline.ts';
import { checkReadiness } from '../replay/readiness.ts';
import { listCheckJobs } from '../replay/workflow/main-job.ts';
import { paragraphs, prose } from '../report/parts.ts';
import { readinessTitle, renderReadiness } from '../report/readiness.ts';
import { type Clone, openClone } from './clone.ts';
import type { Attempt, WorkerContext } from './context.ts';
import { coversRepository } from './credential-scope.ts';
import { forRepository } from './repository-cache.ts';

const CHECK_NAME = 'agent-fix readiness';
const MOST_JOBS = 20;

const targetSchema = z.object({
  path: z.string(),
  job: z.string(),
  event: z.string(),
  commit: z.string(),
  /** When CI passed the job's workflow at that commit, if it did. */
  greenAt: z.string().optional(),
});
type Target = z.infer<typeof targetSchema>;
const agendaSchema = z.object({ head: z.string(), targets: z.array(targetSchema), leftOut: z.number() });
type Agenda = z.infer<typeof agendaSchema>;

interface Visit extends WorkerContext, Attempt {
  request: ReadinessJob;
  github: GitHub;
  clone: Clone;
  config: Config;
}

/** Each workflow's jobs at its last green commit on the default branch, or else at that branch's latest. */
async function agendaOf({ github, clone, services: { repositories } }: Visit): Promise<Agenda> {
  const head = await clone.defaultCommit();
  const query = { ...github.repo, branch: clone.defaultBranch, status: 'success' as const, per_page: 100 };
  const listed = (await optional(github.octokit.actions.listWorkflowRunsForRepo(query)))?.data.workflow_runs ?? [];
  const own = listed.filter((run) => run.conclusion === 'success' && run.head_repository?.id === run.repository.id);
  const current = await listCheckJobs(clone.repository, head, { repositories });
  const targets: Target[] = [];
  for (const workflow of new Set(current.map(({ path }) => path))) {
    const green = own.toSorted((a, b) => b.id - a.id).find(({ path }) => path === workflow);
    const commit = green && (await clone.fetch(green.head_sha).catch(nullIfRefused));
    const then = commit ? await listCheckJobs(clone.repository, commit, { repositories, workflow }) : [];
    const greenAt = green?.run_started_at ?? green?.created_at;
    if (commit && then.length > 0) targets.push(...then.map((job) => ({ ...job, commit, greenAt })));
    else targets.push(...current.filter(({ path }) => path === workflow).map((job) => ({ ...job, commit: head })));
  }
  return { head, targets: targets.slice(0, MOST_JOBS), leftOut: Math.max(0, targets.length - MOST_JOBS) };
}

async function check(visit: Visit, target: Target): Promise<JobReadiness> {
  const { request, clone, config, services, settings } = visit;
  const { commit, greenAt } = target;
  await clone.fetch(commit);
  await clone.fetchLfs(commit, config.setup.lfs);
  const task: Task = {
    repository: request.repository,
    repositoryId: request.repositoryId,
    commit,
    trusted: true,
    registryCredentials: coversRepository(settings.credentialScope, clone),
    check: { kind: 'detect' },
    requested: false,
    ...(greenAt && { goodCommit: commit, goodAt: greenAt }),
  };
  const limits = tightenLimits(services.limits, config.limits);
  const { signal, clear } = startDeadline(limits.minutes, visit.signal);
  const started = Date.now();
  try {
    const { repository, host: gitHost } = clone;
    const timeoutMs = limits.commandSeconds * 1000;
    const found = await checkReadiness({ ...services, task, repository, config, gitHost, signal, timeoutMs }, target);
    return { ...found, reason: scrubSecrets(found.reason), output: scrubSecrets(found.output) };
  } catch (error) {
    const cause: unknown = signal.aborted ? signal.reason : error;
    // One job that keeps meeting a fault must not cost the report on the others.
    if (!(cause instanceof OutOfTime) && (visit.signal.aborted || !visit.lastTry)) throw cause;
    const ending = {
      outcome: 'unreplayable' as const,
      reason: scrubSecrets(messageOf(cause)),
      differences: [],
      output: '',
    };
    return { workflow: target.path, job: target.job, commit, ...ending, durationMs: Date.now() - started };
  } finally {
    clear();
  }
}

async function publish(visit: Visit, { head, leftOut }: Agenda, jobs: JobReadiness[]): Promise<void> {
  const { request, github, state, settings, config } = visit;
  const id = readinessIdOf(request);
  await writeReadiness(state.redis, request.repositoryId, { jobs, checkedAt: new Date().toISOString() });
  const url = settings.publicUrl && `${settings.publicUrl}/ci/${request.repositoryId}`;
  const title = readinessTitle(jobs);
  const summary = paragraphs(renderReadiness(jobs, url), leftOut > 0 && `${leftOut} more jobs were not run.`);
  if (request.thread !== undefined)
    await stickyComment(github, request.thread, id).write(paragraphs(`**${title}**`, summary));
  if (jobs.length === 0 || config.dryRun || settings.dryRun) return;
  // What does not replay here is no fault of the commit, so the check is never red.
  const conclusion = jobs.every(({ outcome }) => outcome === 'green') ? 'success' : 'neutral';
  await stickyCheckRun(github, head, id, url, CHECK_NAME).write({ title, summary, conclusion });
}

/** Runs one CI job a turn, and then queues again, so that a repair never waits for more than that. */
export async function runReadinessJob(shared: WorkerContext, data: unknown, attempt: Attempt): Promise<0 | undefined> {
  const queued = parseStored(readinessJobSchema, data);
  const context = forRepository(shared, queued);
  const { app, state, services, settings } = context;
  if (await state.repositories.isRemoved(queued.repositoryId)) return undefined;
  const request = { ...queued, repository: (await app.currentName(queued)) ?? queued.repository };
  const id = readinessIdOf(request);
  const github = app.repository(request);
  const clone = await openClone(github, {
    cacheFolder: services.cacheFolder,
    gitEnv: settings.gitEnv,
    signal: attempt.signal,
  });
  if ((await clone.tip(clone.defaultBranch)) === null) return undefined;
  const config = await clone.config().catch(async (error: unknown) => {
    if (error instanceof UsageError && request.thread !== undefined) {
      await stickyComment(github, request.thread, id).write(`**No job was run.** ${prose(error.message, 2000)}`);
    }
    throw error;
  });
  const visit = { ...context, ...attempt, request, github, clone, config };

  const agenda = await decideOnce(state.redis, id, agendaSchema, () => agendaOf(visit));
  const jobs: JobReadiness[] = [];
  let hasRunOne = false;
  for (const [index, target] of agenda.targets.entries()) {
    const known = await recall(state.redis, `${id}:${index}`, jobReadinessSchema);
    if (!known && hasRunOne) return 0;
    hasRunOne ||= !known;
    jobs.push(
      known ?? (await decideOnce(state.redis, `${id}:${index}`, jobReadinessSchema, () => check(visit, target))),
    );
  }
  await publish(visit, agenda, jobs);
  return undefined;
}
