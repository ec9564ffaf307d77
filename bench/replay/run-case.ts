import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, open, rm } from 'node:fs/promises';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { readGitEnv } from '../../cli/settings/git.ts';
import { UsageError } from '../../src/domain/errors.ts';
import { mirroredRepositories } from '../../worker/code/git/public-repositories.ts';
import { runGit } from '../../worker/code/git/run-git.ts';
import { listJobs } from '../../worker/replay/workflow/find-job.ts';
import { byPreference } from '../../worker/replay/workflow/leg-preference.ts';
import { foreignSystemOf, isSettled, runnerOf, startWorkflow } from '../../worker/replay/workflow/legs.ts';
import { nullIfUnusable } from '../../worker/replay/workflow/unusable.ts';
import { WorkflowFiles } from '../../worker/replay/workflow/workflow-files.ts';
import type { JobCase } from './cases.ts';
import { type Attempt, attemptOnce, type Row } from './results.ts';

export interface Bench {
  reposFolder: string;
  outFolder: string;
  /** For one case, both of its runs together. */
  limitSeconds: number;
  /** The built script that runs a job. It takes the options of `agent-fix ci`, and prints the same JSON. */
  program: string[];
}

export const OURS = [fileURLToPath(new URL('../../cli/main.js', import.meta.url)), 'ci'];
export const ACT = [fileURLToPath(new URL('act.js', import.meta.url))];

const jobSchema = z.object({
  outcome: z.enum(['green', 'red', 'unreplayable']),
  reason: z.string(),
  differences: z.array(z.string()),
  output: z.string().optional(),
});
const outputSchema = z.object({ jobs: z.tuple([jobSchema]) });

async function git(folder: string, ...args: string[]): Promise<string> {
  return (await runGit(args, folder, { env: readGitEnv() })).toString().trim();
}

/** A clone that borrows the mirror's objects, and has the address by which a job knows its repository. */
async function cloneOf({ repo, commit }: JobCase, folder: string, { reposFolder }: Bench): Promise<string> {
  const mirror = await mirroredRepositories(reposFolder, readGitEnv()).gitDir(repo);
  if (!mirror) throw new UsageError(`${reposFolder} has no clone of ${repo}.`, 'Put one there, as OWNER/NAME.');
  const clone = path.join(folder, 'clone');
  await rm(clone, { recursive: true, force: true });
  await git(folder, 'clone', '--quiet', '--shared', '--no-checkout', mirror, clone);
  await git(clone, 'remote', 'set-url', 'origin', `mirror@localhost:${repo}`);
  await git(clone, 'update-ref', '--no-deref', 'HEAD', commit);
  return clone;
}

async function runJob(args: string[], logFile: string, seconds: number, bench: Bench): Promise<Attempt> {
  const started = performance.now();
  const log = await open(logFile, 'w');
  const child = spawn(process.execPath, [...bench.program, ...args, '--timeout', `${bench.limitSeconds}`, '--json'], {
    env: { ...process.env, AGENT_FIX_GIT_MIRRORS: bench.reposFolder },
    stdio: ['ignore', 'pipe', log.fd],
    timeout: Math.ceil(Math.max(seconds, 1) * 1000),
  });
  const [stdout] = await Promise.all([child.stdout ? text(child.stdout) : '', once(child, 'close')]);
  await log.close();
  const took = { seconds: Math.round((performance.now() - started) / 1000), differences: [] };
  if (child.killed) return { ...took, outcome: 'timed out', reason: `See ${logFile} for how far it got.` };
  const job = stdout.startsWith('{') ? outputSchema.safeParse(JSON.parse(stdout)).data?.jobs[0] : undefined;
  return {
    ...took,
    ...(job ?? { outcome: 'error', reason: `It exited with status ${child.exitCode}. See ${logFile}.` }),
  };
}

/** A case that gives only a job's id does not say which leg failed. These are its Linux legs, in the order to try. */
async function legsOf(
  { repo, commit, workflow, job, event = 'push' }: JobCase,
  { reposFolder }: Bench,
): Promise<string[]> {
  const repositories = mirroredRepositories(reposFolder, readGitEnv());
  const found = await repositories.commit(repo, commit);
  const files = found && new WorkflowFiles(found.repository, commit, repositories);
  const all = files && (await startWorkflow(files, workflow, { event, commit }).then(listJobs).catch(nullIfUnusable));
  const legs = (all ?? []).filter(({ leg }) => leg.id === job && isSettled(leg) && !foreignSystemOf(runnerOf(leg)));
  if (legs.length < 2) return [job];
  const [ordinary = job, ...others] = byPreference(legs, ({ leg }) => leg).map(({ name }) => name);
  // What fails in some legs only mostly fails at an end of the matrix.
  return [...new Set([ordinary, legs[0]?.name ?? job, legs.at(-1)?.name ?? job, ...others])];
}

/**
 * A job is red when any leg is, so a red case's legs are run until one is not green, and the fix is tried on that one.
 * Dependencies are those of the day on which the job ran. A later fix gets those of its own day.
 */
export async function runCase(item: JobCase, bench: Bench): Promise<Row> {
  const folder = path.join(bench.outFolder, item.id.replace(/[^\w.-]+/g, '_'));
  await mkdir(folder, { recursive: true });
  let clone: string | undefined;
  let remainingSeconds = bench.limitSeconds;

  async function attempt(name: string, job: string, revision: string): Promise<Attempt> {
    const done = await attemptOnce(path.join(folder, `${name}.json`), async () => {
      clone ??= await cloneOf(item, folder, bench);
      const committed = await git(clone, 'show', '-s', '--format=%cs', item.commit, revision);
      const day = [item.date ?? '', ...committed.split('\n')].sort().at(-1) ?? '';
      const source = ['--workflow', item.workflow, '--job', job, ...(item.event ? ['--event', item.event] : [])];
      const args = ['--repo', clone, '--commit', revision, ...source, '--as-of', day];
      return runJob(args, path.join(folder, `${name}.log`), remainingSeconds, bench);
    });
    remainingSeconds -= done.seconds;
    return done;
  }

  const { id, expect } = item;
  const [first = item.job, ...others] = expect === 'red' ? await legsOf(item, bench) : [];
  let row: Row = { id, expect, job: first, atCommit: await attempt('commit', first, item.commit) };
  for (const [index, job] of others.entries()) {
    if (row.atCommit.outcome !== 'green') break;
    row = { id, expect, job, atCommit: await attempt(`commit-leg-${index + 2}`, job, item.commit) };
  }
  if (expect === 'green' || row.atCommit.outcome !== 'red') return row;
  return { ...row, withFix: await attempt('fix', row.job, item.fix_commit ?? `${item.commit}^`) };
}
