import { z } from 'zod';
import { eventsOf } from '../../../src/domain/events.ts';
import type { Proof } from '../../../src/domain/proof.ts';
import { clip, oneLine } from '../../../src/domain/text.ts';
import { describeChange } from '../change.ts';
import { askAside } from '../models/ask.ts';
import type { Model } from '../models/model.ts';
import { type AgentRun, commandTimeoutMs, recordProof } from '../run.ts';
import { type Ask, challenge } from './challenge.ts';
import { whyTestsAreWrong } from './dispute.ts';

const INTENT_CHARACTERS = 1500;
const WORK_CHARACTERS = 2500;

/** It is kept in the details of the submission that drew it. */
const objectionSchema = z.object({ tree: z.string(), path: z.string(), tests: z.string(), output: z.string() });
export type Objection = z.infer<typeof objectionSchema>;

function askerOf(run: AgentRun, model: Model): Ask {
  return (messages, tools) => askAside(run, { model, purpose: 'challenge', messages, tools });
}

/** What the author meant comes last, and is short, so that it outlasts a cut in the middle. */
async function problemOf({ task, reproduction, repository }: AgentRun): Promise<string> {
  const { issue, changeBase, commit, background } = task;
  const problem = issue ?? reproduction.evidence;
  const work = changeBase && (await describeChange(repository, changeBase, commit, problem)).diff;
  return [
    problem,
    background?.pullRequest && `The pull request says:\n${clip(background.pullRequest, INTENT_CHARACTERS)}`,
    work && `Its author's change, which the patch builds on:\n${clip(work, WORK_CHARACTERS)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** A verified proof, with what the challenger has to say of the same tree. */
export async function withChallenge(
  run: AgentRun,
  model: Model,
  tree: string,
  proof: Proof,
): Promise<{ proof: Proof; objection?: Objection }> {
  const { runs, changedBehaviour, reason, ...result } = await challenge({
    environment: run.environment,
    tree,
    proof,
    sampleRun: run.baseline,
    problem: await problemOf(run),
    timeoutMs: commandTimeoutMs(run),
    // The challenger writes its tests once in a run, and every later patch faces the same ones.
    earlierReply: eventsOf(run.trace.events, 'model.replied').find(({ purpose }) => purpose === 'challenge')?.reply,
    ask: askerOf(run, model),
  });
  const bearings: Record<typeof result.outcome, Partial<Proof>> = {
    passed: { reasons: [...proof.reasons, reason] },
    inconclusive: { notChecked: [...proof.notChecked, reason] },
    objection: { verdict: 'review', reasons: [reason], topics: ['challenged'] },
  };
  const amended = {
    ...proof,
    ...bearings[result.outcome],
    runs: [...proof.runs, ...runs],
    changedBehaviour,
    challenged: true,
  };
  await recordProof(run, tree, amended);
  return {
    proof: amended,
    objection: result.outcome === 'objection' ? objectionSchema.parse({ ...result, tree }) : undefined,
  };
}

/**
 * Hears the agent's answer to an objection. If a fresh context finds the failing tests wrong, the proof's own verdict
 * stands again, and the reviewer is told. Nothing can raise a verdict above that.
 */
export async function afterDispute(run: AgentRun, model: Model, proof: Proof, answer: string): Promise<Proof> {
  const { events } = run.trace;
  const objection = eventsOf(events, 'tool.returned')
    .map(({ details }) => objectionSchema.safeParse(details?.objection).data)
    .findLast((found) => found?.tree === proof.tree);
  const own = eventsOf(events, 'proof.finished').find((event) => event.proof.tree === proof.tree)?.proof;
  if (!objection || !own) return proof;
  const [finding = ''] = proof.reasons;
  const patch = await run.repository.diff(run.task.commit, objection.tree);
  const dispute = { ...objection, problem: await problemOf(run), patch, finding, answer };
  const why = await whyTestsAreWrong(dispute, askerOf(run, model));
  if (why === null) return proof;
  const withdrawn = `${finding} A third model call found that test to be wrong, so it was set aside: ${oneLine(why, 200)}`;
  const { verdict, reasons, topics } = own;
  const amended = { ...proof, verdict, reasons, topics, notChecked: [withdrawn, ...proof.notChecked] };
  await recordProof(run, objection.tree, amended);
  return amended;
}
