import { z } from 'zod';
import type { Cause } from '../../../src/domain/diagnosis.ts';
import type { Message, Reply } from '../../../src/domain/message.ts';
import { clip } from '../../../src/domain/text.ts';
import { occursIn } from '../citations.ts';
import { parametersOf } from '../models/ask.ts';
import type { ToolDefinition } from '../models/model.ts';
import { type PromptValues, renderPrompt } from '../prompts/render.ts';

/** A failed run, reduced to what attribution needs, so that it also reads other systems' traces. */
export interface Transcript {
  goal: string;
  /** How the run ended, or what its reviewers objected to. */
  failure: string;
  /** Leads that may be wrong: the detectors' findings and a similar past incident. */
  hints: string;
  steps: { id: string; decision: string; result: string }[];
}

export type Ask = (messages: Message[], tools: ToolDefinition[]) => Promise<Reply>;
type Step = Transcript['steps'][number];

const VIEW_CHARACTERS = 60_000;
const LONGEST_RESULT = 2500;
/** The probe halves the steps until this many are left. */
const FINAL_WINDOW = 6;
/** With no more steps than this, a second opinion has too little to choose from to be worth its cost. */
const FEW_STEPS = 3;

const pickSchema = z.object({ reason: z.string().optional(), step: z.string().nullable().describe('the step id') });
const halfSchema = z.object({ reason: z.string().optional(), mistake_shown: z.boolean() });
const causeSchema = z.object({
  explanation: z.string(),
  evidence: z.array(z.object({ step: z.string(), quote: z.string() })).catch([]),
  correction: z.string(),
});

/** The length to which the longest texts are cut so that all fit. Short ones leave their share to them. */
function longestAllowed(texts: readonly string[]): number {
  let room = VIEW_CHARACTERS;
  for (const [index, length] of texts
    .map((text) => text.length)
    .sort((a, b) => a - b)
    .entries()) {
    const share = Math.floor(room / (texts.length - index));
    if (length > share) return share;
    room -= length;
  }
  return VIEW_CHARACTERS;
}

function show(steps: readonly Step[], withResults: boolean): string {
  const shown = steps.map((step) => ({ ...step, result: withResults ? clip(step.result, LONGEST_RESULT) : '' }));
  const limit = longestAllowed(shown.flatMap(({ decision, result }) => [decision, result]));
  return shown
    .map(({ id, decision, result }) => {
      const outcome = result && `\nResult:\n${clip(result, limit)}`;
      return `<step id="${id}">\n${clip(decision, limit)}${outcome}\n</step>`;
    })
    .join('\n');
}

function around(steps: readonly Step[], step: Step, radius: number): Step[] {
  const index = steps.indexOf(step);
  return steps.slice(Math.max(0, index - radius), index + radius + 1);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
  } catch {
    return undefined;
  }
}

/**
 * Finds the earliest step that decided a failed run. One reading of the whole run and one bisecting probe each name
 * a step, a cross-examination settles a disagreement, and a last call explains. Returns null when no step is to
 * blame, or when none of the explanation's quotes is found in the run.
 */
export async function attribute({ goal, failure, hints, steps }: Transcript, ask: Ask): Promise<Cause | null> {
  async function question<Answer>(
    name: string,
    values: PromptValues,
    schema: z.ZodType<Answer>,
  ): Promise<Answer | undefined> {
    const text = `${renderPrompt('diagnose', { goal, failure })}\n\n${renderPrompt(name, values)}`;
    const tool = { name: 'answer', description: 'Give your answer.', parameters: parametersOf(schema) };
    const reply = await ask([{ role: 'user', text }], [tool]);
    return schema.safeParse(parseJson(reply.calls[0]?.arguments ?? reply.text)).data;
  }

  async function pick(name: string, values: PromptValues, among: readonly Step[]): Promise<Step | undefined> {
    const answer = await question(name, values, pickSchema);
    return among.find((step) => step.id === answer?.step);
  }

  async function probe(): Promise<Step | undefined> {
    let [low, high] = [0, steps.length];
    while (high - low > FINAL_WINDOW) {
      const middle = Math.ceil((low + high) / 2);
      const answer = await question('diagnose-halve', { steps: show(steps.slice(0, middle), false) }, halfSchema);
      if (!answer) return undefined;
      [low, high] = answer.mistake_shown ? [low, middle] : [middle, high];
    }
    const window = steps.slice(low, high);
    const values = { steps: show(steps.slice(0, high), false), candidates: window.map((step) => step.id).join(', ') };
    return pick('diagnose-pick', values, window);
  }

  async function crossExamine(first: Step, second: Step | undefined): Promise<Step> {
    if (!second || second === first) return first;
    const pair = steps.filter((step) => step === first || step === second);
    const shown = steps.filter((step) => pair.some((suspect) => around(steps, suspect, 1).includes(step)));
    const values = { steps: show(shown, true), candidates: pair.map((step) => step.id).join(', ') };
    return (await pick('diagnose-pick', values, pair)) ?? first;
  }

  if (steps.length === 0) return null;
  const suspect = await pick('diagnose-read', { steps: show(steps, true), hints }, steps);
  if (!suspect) return null;
  const blamed = await crossExamine(suspect, steps.length > FEW_STEPS ? await probe() : undefined);
  const answer = await question(
    'diagnose-explain',
    { steps: show(around(steps, blamed, 3), true), step: blamed.id },
    causeSchema,
  );
  const evidence = (answer?.evidence ?? [])
    .filter(({ step: id, quote }) =>
      steps.some((step) => step.id === id && occursIn(`${step.decision}\n${step.result}`, quote)),
    )
    .map(({ step, quote }) => ({ eventId: step, quote }));
  if (!answer || evidence.length === 0) return null;
  return { eventId: blamed.id, explanation: answer.explanation, evidence, correction: answer.correction };
}
