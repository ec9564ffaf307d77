import { UsageError } from '../../../src/domain/errors.ts';
import { listSome, oneLine } from '../../../src/domain/text.ts';
import { displayName, MATCH, matchName, tidy } from './leg-names.ts';
import { byPreference } from './leg-preference.ts';
import { calledWorkflow, type Invocation, type Leg, legsOf } from './legs.ts';

const MAX_LEGS_VISITED = 5000;
const MAX_NAME = 500;

export interface NamedLeg {
  leg: Leg;
  /** With its callers' names before it. */
  name: string;
}

interface Candidate extends NamedLeg {
  rank: number;
}

/** What a walk through the jobs has met. One broken job should not hide the others. */
interface Walk {
  visited: number;
  faults: UsageError[];
}

/** Finds the leg that GitHub shows as `name`. `doubts` says where the match had to guess. */
export async function findJob(invocation: Invocation, name: string): Promise<{ leg: Leg; doubts: string[] }> {
  const walk: Walk = { visited: 0, faults: [] };
  const candidates = await search(walk, invocation, tidy(name).slice(0, MAX_NAME));
  const rank = Math.min(...candidates.map((candidate) => candidate.rank));
  const equals = candidates.filter((candidate) => candidate.rank === rank);
  const [best] = byPreference(equals, ({ leg }) => leg);
  if (!best) {
    if (walk.faults[0]) throw walk.faults[0];
    const names = new Set((await listJobs(invocation)).map((job) => `"${job.name}"`));
    const cause = `${invocation.paths[0]} has no job named "${oneLine(name, 200)}".`;
    throw new UsageError(cause, `Use a job's id, or one of: ${listSome([...names], 60)}.`);
  }
  if (best.leg.job.uses) {
    const cause = `The job "${best.name}" calls ${best.leg.job.uses}, which could not be fetched.`;
    throw new UsageError(cause, 'If it is private, put a clone in AGENT_FIX_GIT_MIRRORS; or give the command to run.');
  }
  const doubts: string[] = [];
  if (equals.length > 1) doubts.push(`The name fits ${equals.length} jobs, of which "${best.name}" was taken.`);
  if (rank === MATCH.recovered)
    doubts.push("The job's name depends on other jobs, so matrix values were read from it.");
  return { leg: best.leg, doubts };
}

/** Every leg of a workflow, reusable workflows included, and leaving out jobs that cannot be evaluated. */
export function listJobs(invocation: Invocation): Promise<NamedLeg[]> {
  return list({ visited: 0, faults: [] }, invocation);
}

function list(walk: Walk, invocation: Invocation): Promise<NamedLeg[]> {
  return eachLeg(walk, invocation, async (leg) => {
    const called = await calledWorkflow(leg);
    const name = displayName(leg);
    return called ? (await list(walk, called)).map((inner) => under(name, inner)) : [{ leg, name }];
  });
}

function search(walk: Walk, invocation: Invocation, wanted: string): Promise<Candidate[]> {
  return eachLeg(walk, invocation, async (leg) => {
    if (leg.job.uses) return searchCaller(walk, leg, wanted);
    const match = matchName(leg, wanted);
    return match ? [{ ...match, name: displayName(match.leg) }] : [];
  });
}

/** Either side of `caller / callee` may itself hold a slash, so every split is tried. */
async function searchCaller(walk: Walk, leg: Leg, wanted: string): Promise<Candidate[]> {
  const parts = wanted.split(' / ');
  const found: Candidate[] = [];
  for (let length = 1; length <= parts.length; length++) {
    const match = matchName(leg, parts.slice(0, length).join(' / '));
    if (!match) continue;
    const name = displayName(match.leg);
    const called = await calledWorkflow(match.leg);
    if (!called) return [{ ...match, name }];
    const inner =
      length < parts.length
        ? await search(walk, called, parts.slice(length).join(' / '))
        : (await list(walk, called)).reverse().map((job) => ({ ...job, rank: MATCH.anyLeg }));
    found.push(...inner.map((job) => ({ ...under(name, job), rank: Math.max(job.rank, match.rank) })));
  }
  return found;
}

function under(caller: string, { leg, name }: NamedLeg): NamedLeg {
  return { leg, name: `${caller} / ${name}` };
}

async function eachLeg<T>(walk: Walk, invocation: Invocation, visit: (leg: Leg) => Promise<T[]>): Promise<T[]> {
  const results: T[] = [];
  for (const [id, job] of Object.entries(invocation.workflow.jobs)) {
    try {
      for (const leg of legsOf(invocation, id, job)) {
        if (++walk.visited > MAX_LEGS_VISITED) break;
        results.push(...(await visit(leg)));
      }
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      walk.faults.push(error);
      walk.visited += 100;
    }
    if (walk.visited > MAX_LEGS_VISITED) {
      throw new UsageError(`${invocation.paths[0]} expands to more than ${MAX_LEGS_VISITED} jobs.`, 'Make it smaller.');
    }
  }
  return results;
}
