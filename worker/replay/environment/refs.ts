import { z } from 'zod';
import type { Task } from '../../../src/domain/task.ts';
import type { Repository } from '../../code/git/repository.ts';
import { nullIfRefused } from '../../code/git/run-git.ts';
import { findCommit } from '../../code/git/trees.ts';
import type { Trigger } from '../workflow/contexts.ts';
import { isAncestor } from './store.ts';

const MAX_BRANCHES = 100;
const USUAL_DEFAULTS = ['main', 'master', 'trunk', 'develop'];
const commitId = z.string().regex(/^[0-9a-f]{40,64}$/);
const baseSchema = z.object({ pull_request: z.object({ base: z.object({ sha: commitId }) }) });

async function lines(repository: Repository, args: string[]): Promise<string[]> {
  return ((await repository.git(args).catch(nullIfRefused)) ?? '').toString().split('\n').filter(Boolean);
}

/** Tips by name, the most recent first. A local branch outranks the clone's copy of the remote's. */
async function branchesOf(repository: Repository, ...filters: string[]): Promise<Map<string, string>> {
  const args = ['for-each-ref', '--sort=-committerdate', '--format=%(objectname) %(refname)', ...filters];
  const branches = new Map<string, string>();
  for (const line of await lines(repository, [...args, 'refs/heads', 'refs/remotes/origin'])) {
    const [, id = '', kind, name = 'HEAD'] = /^(\w+) refs\/(heads|remotes\/origin)\/(.+)$/.exec(line) ?? [];
    if (name !== 'HEAD' && (kind === 'heads' || !branches.has(name))) branches.set(name, id);
  }
  return branches;
}

async function listRefs(repository: Repository, { commit, ciRun, asOf }: Task): Promise<string> {
  const [branches, later, tags] = await Promise.all([
    branchesOf(repository),
    branchesOf(repository, `--contains=${commit}`),
    lines(repository, ['for-each-ref', '--format=%(objectname) %(refname)', `--merged=${commit}`, 'refs/tags']),
  ]);
  const wanted = [...branches].filter(
    ([name], index) => index < MAX_BRANCHES || name === ciRun?.baseRef || USUAL_DEFAULTS.includes(name),
  );
  const base = baseSchema.safeParse(ciRun?.payload).data?.pull_request.base.sha;
  const tips = new Map<string, string | undefined>();
  for (const [name, id] of wanted) {
    if (later.get(name) === id) tips.set(name, commit);
    else
      tips.set(
        name,
        asOf ? (await lines(repository, ['rev-list', '-1', '--first-parent', `--before=${asOf}`, id]))[0] : id,
      );
  }
  if (ciRun?.baseRef && base && (await findCommit(repository, base))) tips.set(ciRun.baseRef, base);
  const heads = [...tips].flatMap(([name, id]) => (id && /^[^\s]+$/.test(name) ? [`${id} refs/heads/${name}`] : []));
  return [...heads, ...tags].map((line) => `${line}\n`).join('');
}

const listed = new WeakMap<Task, Promise<string>>();

/**
 * The branches and tags that a job sees, in the format of `packed-refs`. Nothing that came after the commit shows:
 * a branch that has moved past it is put back to it.
 */
export function visibleRefs(repository: Repository, task: Task): Promise<string> {
  const refs = listed.get(task) ?? listRefs(repository, task);
  listed.set(task, refs);
  return refs;
}

/** What the task and the repository tell of the run that a replay stands for. */
export async function triggerOf(
  repository: Repository,
  task: Pick<Task, 'repository' | 'commit' | 'ciRun' | 'changeBase'>,
  event: string,
): Promise<Partial<Trigger>> {
  const { commit, ciRun, changeBase } = task;
  const [branches, holding, [origin], parent] = await Promise.all([
    branchesOf(repository),
    branchesOf(repository, `--points-at=${commit}`),
    lines(repository, ['config', 'agent-fix.origin']),
    findCommit(repository, `${commit}^`),
  ]);
  const defaultBranch = USUAL_DEFAULTS.find((name) => branches.has(name));
  const isMerged = await isAncestor(repository, commit, branches.get(defaultBranch ?? '') ?? commit);
  const [other] = holding.has(defaultBranch ?? '') ? [] : holding.keys();
  // Steps for the default branch alone often publish, and a commit that is not on it never ran them.
  const branch = other ?? (isMerged ? defaultBranch : 'detached');
  const tip = branches.get(ciRun?.baseRef ?? defaultBranch ?? '');
  const [fork] = tip && event.startsWith('pull_request') ? await lines(repository, ['merge-base', tip, commit]) : [];
  const before = changeBase ?? (fork === commit ? undefined : fork) ?? parent ?? undefined;
  return { repository: task.repository.includes('/') ? task.repository : origin, branch, defaultBranch, before, ciRun };
}
