import { stripVTControlCharacters } from 'node:util';
import { neededRegistries } from '../../src/domain/check-run.ts';
import { eventsOf } from '../../src/domain/events.ts';
import type { Proof } from '../../src/domain/proof.ts';
import { clip } from '../../src/domain/text.ts';
import { attemptsOf } from '../../src/runs/attempts.ts';
import { proveTree, recordProof } from '../pipeline/prove-tree.ts';
import { commandTimeoutMs, type Investigation } from '../pipeline/run.ts';
import { challenge } from './challenger/challenge.ts';
import { askAside } from './models/ask.ts';
import type { Model } from './models/model.ts';
import { renderPrompt } from './prompts/render.ts';
import { checkWriteUp } from './research/citations.ts';
import { strayFiles } from './stray-files.ts';
import type { WriteUp } from './tools/submit.ts';
import type { ToolResult } from './tools/tool.ts';

const MOST_SECOND_CHANCES = 2;

interface Judged {
  tree: string;
  proof: Proof;
  /** The challenger's failing test, when it has just lowered the verdict. */
  objection?: string;
}

/** What looks like scratch work stays in the patch only if the proof cannot do without it. */
async function proveTidily(run: Investigation, tree: string): Promise<Judged> {
  const strays = await strayFiles(run.repository, run.task.commit, tree);
  const tidy = await run.repository.withFiles(tree, Object.fromEntries(strays.map((path) => [path, null])));
  if (strays.length === 0 || (await run.repository.changes(run.task.commit, tidy)).length === 0) {
    return { tree, proof: await proveTree(run, tree) };
  }
  const tidied = { tree: tidy, proof: await proveTree(run, tidy) };
  if (tidied.proof.verdict === 'verified') return tidied;
  const whole = { tree, proof: await proveTree(run, tree) };
  return tidied.proof.verdict === 'review' && whole.proof.verdict !== 'verified' ? tidied : whole;
}

async function challenged(run: Investigation, model: Model, judged: Judged): Promise<Judged> {
  const { tree, proof } = judged;
  const wanted = run.config.agent.challenger && !model.interactive;
  if (!wanted || proof.verdict !== 'verified' || proof.challenged) return judged;
  // The challenger writes its tests once in a run, and every later patch faces the same ones.
  const written = eventsOf(run.trace.events, 'model.replied').find((event) => event.purpose === 'challenge');
  const result = await challenge({
    environment: run.environment,
    tree,
    proof,
    problem: run.task.issue ?? run.reproduction.evidence,
    timeoutMs: commandTimeoutMs(run),
    registries: neededRegistries(run.baseline),
    ask: async (messages, tools) => written?.reply ?? askAside(run, { model, purpose: 'challenge', messages, tools }),
  });
  const bearing = {
    passed: { reasons: [...proof.reasons, result.reason] },
    inconclusive: { notChecked: [...proof.notChecked, result.reason] },
    objection: { verdict: 'review' as const, reasons: [result.reason] },
  }[result.outcome];
  const amended: Proof = { ...proof, ...bearing, runs: [...proof.runs, ...result.runs], challenged: true };
  await recordProof(run, tree, amended);
  return { tree, proof: amended, objection: result.outcome === 'objection' ? result.feedback : undefined };
}

/** A draft costs a maintainer's time, so the agent is first told of what it could still mend. */
function deservesSecondChance(run: Investigation, { tree, proof, objection }: Judged): boolean {
  const submitted = eventsOf(attemptsOf(run.trace.events).at(-1)?.events ?? [], 'cause.explained');
  if (submitted.length >= MOST_SECOND_CHANCES || submitted.some((event) => event.tree === tree)) return false;
  const lacksTest =
    run.task.issue !== undefined && proof.verdict === 'review' && !proof.tests.some((test) => test.target);
  return objection !== undefined || lacksTest;
}

/** Refused before anything ran, for a protected path or its size, or for making a test go away. */
function brokeRule({ runs, tests }: Proof): boolean {
  return (
    runs.length === 0 || tests.some(({ before, after }) => before !== after && ['skipped', 'absent'].includes(after))
  );
}

function explain(
  { proof, objection = '' }: Judged,
  { sentBack = false, repeated = false }: { sentBack?: boolean; repeated?: boolean },
): string {
  // Runs of the base and of the canary are meant to fail, and explain nothing.
  const lastFailure = proof.runs.findLast((run) => run.exitCode !== 0 && run.side !== 'base' && run.phase !== 'canary');
  return renderPrompt('verdict', {
    verdict: proof.verdict,
    reasons: proof.reasons.map((reason) => `- ${reason}`).join('\n'),
    output: proof.verdict === 'refused' ? clip(stripVTControlCharacters(lastFailure?.output ?? ''), 3000) : '',
    objection,
    sentBack,
    repeated,
  });
}

/** Answers the agent's `submit`. The verdict comes from the files alone; the write-up cannot sway it. */
export async function judge(run: Investigation, model: Model, tree: string, writeUp: WriteUp): Promise<ToolResult> {
  const { repository, task, trace } = run;
  if ((await repository.changes(task.commit, tree)).length === 0) {
    const reason = 'No file has changed, so there is nothing to submit.';
    return { failed: true, output: reason, details: { verdict: 'refused', reason } };
  }
  const earlier = eventsOf(trace.events, 'proof.finished');
  const judged = await challenged(run, model, await proveTidily(run, tree));
  const { verdict, reasons } = judged.proof;
  const details = { verdict, reason: reasons[0], passed: verdict !== 'refused' };
  if (verdict === 'refused') {
    const repeated = earlier.some(({ proof }) => proof.tree === judged.tree);
    return { output: explain(judged, { repeated }), details: { ...details, brokeRule: brokeRule(judged.proof) } };
  }
  const sentBack = !model.interactive && deservesSecondChance(run, judged);
  const rootCause = await checkWriteUp(writeUp, { repository, commit: task.commit, events: trace.events });
  await trace.append({ type: 'cause.explained', rootCause, tree: judged.tree });
  const output = explain(judged, { sentBack });
  return sentBack
    ? { output, details }
    : { output, details, stop: { ending: 'proven', reason: reasons[0] ?? verdict } };
}
