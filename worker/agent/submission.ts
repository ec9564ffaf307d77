import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { CHECKOUT } from '../../sandbox/sandbox.ts';
import { eventsOf } from '../../src/domain/events.ts';
import type { Proof, Topic } from '../../src/domain/proof.ts';
import { isSetback, outcomeOf } from '../../src/domain/proof-phases.ts';
import { clip } from '../../src/domain/text.ts';
import { attemptsOf } from '../../src/runs/attempts.ts';
import { argumentsOf } from './call-tool.ts';
import { afterDispute, type Objection, withChallenge } from './challenger/amend.ts';
import { checkWriteUp } from './citations.ts';
import type { Model } from './models/model.ts';
import { renderPrompt } from './prompts/render.ts';
import type { AgentRun } from './run.ts';
import { recordProof } from './run.ts';
import { strayFiles } from './stray-files.ts';
import { type Submission, type WriteUp, writeUpSchema } from './tools/submit.ts';
import type { ToolResult } from './tools/tool.ts';

const MOST_SECOND_CHANCES = 2;
/** Doubts that the agent can do something about. */
const SENT_BACK: readonly Topic[] = ['undoes work', 'unneeded edit', 'only waits', 'challenged'];
const pathsSchema = z.array(z.string()).catch([]);

interface Judged {
  tree: string;
  proof: Proof;
  /** The challenger's failing test, when it has just lowered the verdict. */
  objection?: Objection;
}

/** The paths that earlier submissions of this attempt recorded under one key of their details. */
function recordedPaths({ trace }: AgentRun, key: 'askedAbout' | 'leftOut'): string[] {
  const returned = eventsOf(attemptsOf(trace.events).at(-1)?.events ?? [], 'tool.returned');
  return returned.flatMap(({ details }) => pathsSchema.parse(details?.[key]));
}

/** What this attempt's submissions have said so far, so that a later one need not be written out again. */
function writeUpSoFar({ trace }: AgentRun): WriteUp {
  const replies = eventsOf(attemptsOf(trace.events).at(-1)?.events ?? [], 'model.replied');
  const calls = replies.flatMap(({ reply }) => reply.calls).filter(({ name }) => name === 'submit');
  return Object.assign({}, ...calls.map((call) => writeUpSchema.safeParse(argumentsOf(call)).data));
}

/** A linter's job would only read a challenger's tests, and they would seem to pass. */
function runsTests({ reproduction }: AgentRun, { runs }: Proof): boolean {
  return runs.some(({ counts }) => counts) || !['lint', 'format', 'type'].includes(reproduction.kind);
}

async function proveAndChallenge(run: AgentRun, model: Model, tree: string, dispute?: string): Promise<Judged> {
  const proof = await run.prove(tree);
  if (dispute && proof.topics?.includes('challenged'))
    return { tree, proof: await afterDispute(run, model, proof, dispute) };
  const wanted = run.config.agent.challenger && !model.interactive && proof.verdict === 'verified' && !proof.challenged;
  return { tree, ...(wanted && runsTests(run, proof) ? await withChallenge(run, model, tree, proof) : { proof }) };
}

/** A doubt that the agent can settle sends it back, once for each tree. The same files again open as a draft. */
function deservesSecondChance({ trace, task }: AgentRun, { tree, proof }: Judged, meansToUndo: boolean): boolean {
  const submitted = eventsOf(attemptsOf(trace.events).at(-1)?.events ?? [], 'cause.explained');
  if (submitted.length >= MOST_SECOND_CHANCES || submitted.some((event) => event.tree === tree)) return false;
  const topics = (proof.topics ?? []).filter((topic) => !(meansToUndo && topic === 'undoes work'));
  return topics.some((topic) => SENT_BACK.includes(topic) || (topic === 'no failing test' && task.issue !== undefined));
}

function explain(
  { proof, objection }: Judged,
  { sentBack = false, repeated = false }: { sentBack?: boolean; repeated?: boolean },
): string {
  const setback = proof.runs.findLast((run) => isSetback(run) && outcomeOf(run) !== 'passed');
  const output = setback?.excerpt ?? stripVTControlCharacters(setback?.output ?? '');
  return renderPrompt('verdict', {
    verdict: proof.verdict,
    reasons: proof.reasons.map((reason) => `- ${reason}`).join('\n'),
    output: proof.verdict === 'refused' ? clip(output, 3000) : '',
    objection: objection ? renderPrompt('challenge-objection', objection) : '',
    sentBack,
    repeated,
  });
}

/** Answers the agent's `submit`. The proof's verdict comes from the files alone; the write-up cannot sway it. */
export async function judge(
  run: AgentRun,
  model: Model,
  snapshot: string,
  submission: Submission,
): Promise<ToolResult> {
  const { repository, task, trace } = run;
  const { leave_out: named = recordedPaths(run, 'leftOut'), dispute, undoes, ...given } = submission;
  const writeUp = { ...writeUpSoFar(run), ...given };
  const added = (await repository.changes(task.commit, snapshot)).filter(({ status }) => status === 'added');
  const isNamed = (path: string): boolean =>
    named.some((name) => posix.resolve(CHECKOUT, name) === posix.join(CHECKOUT, path));
  const leftOut = added.map(({ path }) => path).filter(isNamed);
  const tree = await repository.withFiles(snapshot, Object.fromEntries(leftOut.map((path) => [path, null])));
  if ((await repository.changes(task.commit, tree)).length === 0) {
    const reason = 'No file has changed, so there is nothing to submit.';
    return { failed: true, output: reason, details: { verdict: 'refused', reason } };
  }
  const asked = recordedPaths(run, 'askedAbout');
  const strays = (await strayFiles(repository, task.commit, tree)).filter((path) => !asked.includes(path));
  if (strays.length > 0 && !model.interactive) {
    return { output: renderPrompt('verdict-new-files', { files: strays.join('\n') }), details: { askedAbout: strays } };
  }

  const earlier = eventsOf(trace.events, 'proof.finished');
  const judged = await proveAndChallenge(run, model, tree, dispute);
  const { verdict, reasons, topics = [], runs } = judged.proof;
  const details = { verdict, reason: reasons[0], passed: verdict !== 'refused', leftOut, objection: judged.objection };
  if (verdict === 'refused') {
    const repeated = earlier.some(({ proof }) => proof.tree === tree);
    const brokeRule = runs.length === 0 || topics.includes('breaks a rule');
    return { output: explain(judged, { repeated }), details: { ...details, brokeRule } };
  }
  if (leftOut.join() !== (judged.proof.leftOut ?? []).join())
    await recordProof(run, tree, { ...judged.proof, leftOut });
  const sentBack = !model.interactive && deservesSecondChance(run, judged, Boolean(undoes));
  const fix = [writeUp.fix, undoes].filter(Boolean).join(' ') || undefined;
  const rootCause = await checkWriteUp({ ...writeUp, fix }, { repository, commit: task.commit, events: trace.events });
  await trace.append({ type: 'cause.explained', rootCause, tree });
  const output = explain(judged, { sentBack });
  return sentBack
    ? { output, details }
    : { output, details, stop: { ending: 'proven', reason: reasons[0] ?? verdict } };
}
