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

/** Dependencies are those of the day on which the job ran. A later fix gets those of its own day. */
export async function runCase(item: JobCase, bench: Bench): Promise<Row> {
  const folder = path.join(bench.outFolder, item.id.replace(/[^\w.-]+/g, '_'));
  await mkdir(folder, { recursive: true });
  let clone: string | undefined;
  const attempt = (name: string, revision: string, seconds: number): Promise<Attempt> =>
    attemptOnce(path.join(folder, `${name}.json`), async () => {
      clone ??= await cloneOf(item, folder, bench);
      const days = [
        item.date ?? '',
        ...(await git(clone, 'show', '-s', '--format=%cs', item.commit, revision)).split('\n'),
      ];
      const job = ['--workflow', item.workflow, '--job', item.job, ...(item.event ? ['--event', item.event] : [])];
      const args = ['--repo', clone, '--commit', revision, ...job, '--as-of', days.sort().at(-1) ?? ''];
      return runJob(args, path.join(folder, `${name}.log`), seconds, bench);
    });
  const atCommit = await attempt('commit', item.commit, bench.limitSeconds);
  const row = { id: item.id, expect: item.expect, atCommit };
  if (item.expect === 'green' || atCommit.outcome !== 'red') return row;
  return {
    ...row,
    withFix: await attempt('fix', item.fix_commit ?? `${item.commit}^`, bench.limitSeconds - atCommit.seconds),
  };
}
