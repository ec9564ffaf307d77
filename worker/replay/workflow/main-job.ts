import { UsageError } from '../../../src/domain/errors.ts';
import type { Plan } from '../../../src/domain/plan.ts';
import type { PublicRepositories } from '../../code/git/public-repositories.ts';
import type { Repository } from '../../code/git/repository.ts';
import { NEEDS_ARTIFACT } from './actions/registry.ts';
import { condition } from './expressions.ts';
import { listJobs, type NamedLeg } from './find-job.ts';
import { byPreference } from './leg-preference.ts';
import { foreignSystemOf, isSettled, runnerOf, scopeOf, startWorkflow } from './legs.ts';
import { planLeg, type WorkflowJob } from './plan-workflow.ts';
import { splitCommands } from './shell-commands.ts';
import { isStartedBy } from './triggers.ts';
import { WorkflowFiles } from './workflow-files.ts';

const EVENTS = ['pull_request', 'push', 'merge_group'];
/** Below this a job is so specialised that the manifests are a better guide. */
const LOWEST_SCORE = -4;
const RUNS_TESTS =
  /^(?!echo|test |cd |ls |mkdir|rm |cp |git |\[)(?:.*?(?<![a-z])(?:(?:py|c|unit|vi|nex|run)?tests?|jest|mocha|ava|tox|nox|rspec|gotestsum)(?![a-z])|make\b.* check\b|\S*mvnw? .*\b(?:verify|install|package)\b|\S*gradlew? .*\b(?:build|check)\b)/;
const SIDELINE =
  /lint|format|fmt|style|doc(?:s|set|umentation)?\b|release|publish|deploy|bench|fuzz|codeql|e2e|integration|smoke|browser|nightly|beta|cover|cross|wasm|miri|msrv|minimal|oldest|saniti|valgrind|types?\b|example|codegen|(?<![a-z])min(?![a-z])|android|qemu|bsd|downstream|pypy|bun\b|deno/gi;

/** The repository's main Linux test job, with an ordinary leg of its matrix. */
export async function findMainTestJob(repository: Repository, commit: string): Promise<WorkflowJob | null> {
  const files = new WorkflowFiles(repository, commit);
  let best: { source: WorkflowJob; score: number } | null = null;
  for (const path of await files.workflowPaths()) {
    const { event, jobs } = (await unlessBroken(candidatesIn(files, path))) ?? { event: '', jobs: [] };
    for (const job of jobs) {
      const plan = await unlessBroken(planLeg(files, job.leg));
      if (!plan || !runsTests(plan) || needsOtherJobs(job, plan)) continue;
      const score = scoreOf(path, job, plan);
      if (score > (best?.score ?? LOWEST_SCORE)) best = { source: { path, job: job.name, event }, score };
    }
  }
  return best?.source ?? null;
}

/** The most ordinary leg of each job that a change to the code starts on Linux. */
async function candidatesIn(files: WorkflowFiles, path: string): Promise<{ event: string; jobs: NamedLeg[] } | null> {
  const { on } = await files.workflow(path);
  const event = EVENTS.find((name) => name in on);
  if (!event) return null;
  const legs = (await listJobs(await startWorkflow(files, path, { event, commit: files.commit }))).filter(
    ({ leg }) => !leg.job.uses && !foreignSystemOf(runnerOf(leg)),
  );
  const groups = new Map<unknown, NamedLeg[]>();
  for (const named of legs) groups.set(named.leg.job, [...(groups.get(named.leg.job) ?? []), named]);
  const jobs = [...groups.values()].flatMap((group) => {
    const ordered = byPreference(group, ({ leg }) => leg);
    return ordered
      .filter((named) => sidelines(named.name) === Math.min(...group.map(({ name }) => sidelines(name))))
      .slice(0, 3);
  });
  // A job that pull requests skip may still be the one that tests pushes.
  const runs = jobs.filter(({ leg }) => condition(leg.job.if, scopeOf(leg)) !== false);
  return { event, jobs: runs.length > 0 ? runs : jobs };
}

function runsTests(plan: Plan): boolean {
  const commands = plan.steps.filter(({ phase }) => phase === 'check').flatMap(({ run }) => splitCommands(run));
  return commands.some(({ bare }) => RUNS_TESTS.test(bare) && !/^(\S+ -m )?(uv )?(pip|apt)/.test(bare));
}

/** Without the other jobs' outputs and artifacts, such a job would fail whatever the code. */
function needsOtherJobs({ leg }: NamedLeg, plan: Plan): boolean {
  return !isSettled(leg) || plan.skipped.some(({ reason }) => reason === NEEDS_ARTIFACT);
}

function sidelines(text: string): number {
  return text.match(SIDELINE)?.length ?? 0;
}

function scoreOf(path: string, { leg, name }: NamedLeg, plan: Plan): number {
  const file = path.slice(path.lastIndexOf('/') + 1).replace(/\.ya?ml$/, '');
  const signs: [boolean, number][] = [
    [/^(ci|tests?|main|build|linux|unit.?tests?)$/i.test(file), 3],
    [/^(tests?|unit(.?tests?)?)$/i.test(leg.id), 4],
    [/^(build|ci|linux|main|ubuntu)$/i.test(leg.id), 3],
    [/test|unit/i.test(name), 1],
    [leg.total > 1, 1],
    [plan.services.length > 0, -2],
    [/^(unit.?)?tests?[_-]/i.test(leg.id), 1],
    [leg.invocation.paths.length > 1, -3],
  ];
  const points = signs.reduce((sum, [holds, worth]) => sum + (holds ? worth : 0), 0);
  return points - 5 * sidelines(`${file} ${name}`) - plan.differences.length / 4;
}

async function unlessBroken<T>(work: Promise<T>): Promise<T | null> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof UsageError) return null;
    throw error;
  }
}

export interface CheckJob extends WorkflowJob {
  runsTests: boolean;
}

export interface JobListing {
  repositories?: PublicRepositories;
  /** Only this workflow's jobs. */
  workflow?: string;
  /** Only the jobs that a change to these files starts. */
  changedFiles?: readonly string[];
}

/** The Linux test and lint jobs that a change to the code starts, one leg each. */
export async function listCheckJobs(
  repository: Repository,
  commit: string,
  listing: JobListing = {},
): Promise<CheckJob[]> {
  const files = new WorkflowFiles(repository, commit, listing.repositories);
  const found: CheckJob[] = [];
  for (const path of listing.workflow ? [listing.workflow] : await files.workflowPaths()) {
    const { event, jobs } = (await unlessBroken(candidatesIn(files, path))) ?? { event: '', jobs: [] };
    for (const { leg, name } of jobs.filter((one) => one === jobs.find((other) => other.leg.job === one.leg.job))) {
      const plan = await unlessBroken(planLeg(files, leg));
      if (!plan?.steps.length || leg.job.environment || !isStartedBy(leg.invocation.workflow, event, listing)) continue;
      found.push({ path, job: name, event, runsTests: runsTests(plan) });
    }
  }
  return found;
}
