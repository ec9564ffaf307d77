import type { Plan } from '../../../src/domain/plan.ts';
import type { PublicRepositories } from '../../code/git/public-repositories.ts';
import type { Repository } from '../../code/git/repository.ts';
import { splitCommands } from '../../code/shell/commands.ts';
import { condition, Unknown } from './expressions.ts';
import { listJobs, type NamedLeg } from './find-job.ts';
import { byPreference } from './leg-preference.ts';
import { callersOf, foreignSystemOf, isSettled, type Leg, runnerOf, scopeOf, startWorkflow } from './legs.ts';
import { planLeg, type WorkflowJob } from './plan-workflow.ts';
import { actionOf } from './step-state.ts';
import { runsTests } from './test-commands.ts';
import { isStartedBy } from './triggers.ts';
import { nullIfUnusable } from './unusable.ts';
import { WorkflowFiles } from './workflow-files.ts';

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

interface Found extends CheckJob {
  leg: Leg;
  plan: Plan;
}

const EVENTS = ['pull_request', 'push', 'merge_group'];
/** Jobs that only a push starts, and that test nothing, are not checks when they are named so. */
const SHIPS = /release|publish|deploy|pages|upload/i;
const LEGS_TRIED = 4;
/** Below this a job is so specialised that the manifests are a better guide. */
const LOWEST_SCORE = -4;
const SIDELINE =
  /lint|format|fmt|style|doc(?:s|set|umentation)?\b|release|publish|deploy|bench|fuzz|codeql|e2e|integration|smoke|browser|nightly|beta|cross|wasm|miri|msrv|minimal|oldest|saniti|valgrind|types?\b|typescript|example|codegen|(?<![a-z])min(?![a-z])|android|qemu|bsd|downstream|pypy|bun\b|deno|webpack|bundl|package|alternative/gi;

function sidelines(text: string): number {
  return text.match(SIDELINE)?.length ?? 0;
}

/** A job that waits for a label or a certain actor is no part of an ordinary change's checks. */
function startsOrdinarily(leg: Leg): boolean {
  return callersOf(leg).every((one) => {
    const test = condition(one.job.if, { ...scopeOf(one), 'success()': true, 'failure()': false });
    return test instanceof Unknown ? Boolean(test.guess) || !/\.labels?\b|\.user\.login ==/.test(test.source) : test;
  });
}

/** Each job's Linux legs, the most ordinary first. */
async function linuxLegs(files: WorkflowFiles, path: string, event: string): Promise<NamedLeg[][]> {
  const legs = await listJobs(await startWorkflow(files, path, { event, commit: files.commit }));
  const groups = new Map<string, NamedLeg[]>();
  for (const named of legs) {
    const { leg } = named;
    if (leg.job.uses || leg.job.environment || foreignSystemOf(runnerOf(leg)) || !startsOrdinarily(leg)) continue;
    const key = callersOf(leg)
      .map(({ id }) => id)
      .join(' ');
    groups.set(key, [...(groups.get(key) ?? []), named]);
  }
  return [...groups.values()].map((group) => {
    const ordered = byPreference(group, ({ leg }) => leg).sort((a, b) => sidelines(a.name) - sidelines(b.name));
    return ordered.slice(0, LEGS_TRIED);
  });
}

/** A job of nothing but other people's JavaScript labels, scans or reports; one that only echoes gathers results. */
function checksSomething({ steps }: Plan): boolean {
  const commands = steps.filter((step) => !actionOf(step)).flatMap(({ run }) => splitCommands(run));
  return commands.some(({ bare }) => !/^(echo|exit|true|test|\[|jq|gh|$)/.test(bare));
}

/** Of a job's legs, the first that runs tests, or else the first. */
async function planGroup(files: WorkflowFiles, path: string, event: string, legs: NamedLeg[]): Promise<Found | null> {
  let first: Found | null = null;
  for (const { leg, name } of legs) {
    const plan = (await planLeg(files, leg).catch(nullIfUnusable))?.plan;
    if (!plan || !checksSomething(plan)) continue;
    const found = { path, job: name, event, leg, plan, runsTests: await runsTests(plan, files) };
    if (found.runsTests) return found;
    first ??= found;
  }
  return first;
}

async function findJobs(repository: Repository, commit: string, listing: JobListing): Promise<Found[]> {
  const files = new WorkflowFiles(repository, commit, listing.repositories);
  const found: Found[] = [];
  for (const path of listing.workflow ? [listing.workflow] : await files.workflowPaths()) {
    const workflow = await (listing.workflow ? files.workflow(path) : files.workflow(path).catch(nullIfUnusable));
    const seen = new Set<string>();
    // A job that pull requests skip may still be the one that tests pushes.
    for (const event of EVENTS.filter((name) => workflow && isStartedBy(workflow, name, listing))) {
      for (const legs of (await linuxLegs(files, path, event).catch(nullIfUnusable)) ?? []) {
        const isNew = legs.every(({ name }) => !seen.has(name));
        for (const { name } of legs) seen.add(name);
        const job = isNew ? await planGroup(files, path, event, legs) : null;
        const onlyShips = event !== 'pull_request' && !job?.runsTests && SHIPS.test(`${path} ${job?.job}`);
        if (job && !onlyShips) found.push(job);
      }
    }
  }
  return found;
}

/** The Linux test and lint jobs that a change to the code starts, one leg each, the likeliest main test job first. */
export async function listCheckJobs(
  repository: Repository,
  commit: string,
  listing: JobListing = {},
): Promise<CheckJob[]> {
  const found = (await findJobs(repository, commit, listing)).sort(
    (a, b) => Number(b.runsTests) - Number(a.runsTests) || scoreOf(b) - scoreOf(a),
  );
  return found.map(({ path, job, event, runsTests }) => ({ path, job, event, runsTests }));
}

/** The repository's main Linux test job, with an ordinary leg of its matrix. */
export async function findMainTestJob(
  repository: Repository,
  commit: string,
  repositories?: PublicRepositories,
): Promise<WorkflowJob | null> {
  const found = (await findJobs(repository, commit, { repositories })).filter(
    (job) => job.runsTests && scoreOf(job) > LOWEST_SCORE,
  );
  const [best] = found.sort((a, b) => scoreOf(b) - scoreOf(a));
  return best ? { path: best.path, job: best.job, event: best.event } : null;
}

function scoreOf({ path, job, leg, plan }: Found): number {
  const file = path.slice(path.lastIndexOf('/') + 1).replace(/\.ya?ml$/, '');
  const signs: [boolean, number][] = [
    [/^(ci|tests?|main|build|linux|unit.?tests?)$/i.test(file), 3],
    [/^(tests?|unit(.?tests?)?)$/i.test(leg.id), 4],
    [/^(build|ci|linux|main|ubuntu)$/i.test(leg.id), 3],
    [/test|unit|py(test)?$/i.test(job), 1],
    [/^(unit.?)?tests?[_-]/i.test(leg.id), 1],
    // What a project tests on the most versions and systems is what it cares about.
    [callersOf(leg).some(({ total }) => total > 1), 3],
    [/cover/i.test(`${file} ${job}`), -3],
    [plan.services.length > 0, -2],
    [!isSettled(leg), -3],
    [plan.steps.some((step) => actionOf(step)?.kind === 'download'), -2],
  ];
  const points = signs.reduce((sum, [holds, worth]) => sum + (holds ? worth : 0), 0);
  return points - 5 * sidelines(`${file} ${job}`) - plan.differences.length / 4;
}
