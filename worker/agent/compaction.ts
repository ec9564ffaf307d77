import type { Message } from '../../src/domain/message.ts';
import { clip } from '../../src/domain/text.ts';
import { type Account, askAside } from './models/ask.ts';
import { type Model, ModelError } from './models/model.ts';
import { CHARACTERS_PER_TOKEN, estimateTokens } from './models/tokens.ts';
import { renderPrompt } from './prompts/render.ts';

/** The system prompt and the task, which are never summarised. */
const OPENING_MESSAGES = 2;
const KEPT_SHARE = 0.25;
const MOST_KEPT_TOKENS = 20_000;

export interface CompactionFacts {
  changedFiles: readonly string[];
  memory: string;
}

/** Where the newest whole turns that fit into `tokens` begin. A call is never parted from its result. */
function startOfTail(messages: readonly Message[], tokens: number): number {
  const start = messages.findIndex(
    (message, index) =>
      index > OPENING_MESSAGES &&
      message.role === 'assistant' &&
      estimateTokens({ messages: messages.slice(index), tools: [] }) <= tokens,
  );
  return start < 0 ? messages.length : start;
}

function transcribe(message: Message): string {
  const calls = message.role === 'assistant' ? message.calls.map((call) => `${call.name} ${call.arguments}`) : [];
  return [`${message.role}: ${message.text}`, ...calls].join('\n');
}

async function summarise(account: Account, model: Model, messages: readonly Message[]): Promise<string> {
  const transcript = clip(
    messages.map((message) => clip(transcribe(message), 3000)).join('\n\n'),
    (model.contextTokens * CHARACTERS_PER_TOKEN) / 2,
  );
  const prompt: Message = { role: 'user', text: renderPrompt('summarise', { transcript }) };
  try {
    return (await askAside(account, { model, purpose: 'compaction', messages: [prompt], tools: [] })).text;
  } catch (error) {
    if (error instanceof ModelError && error.fault === 'overflow') return '';
    throw error;
  }
}

/** Replaces the middle of the conversation with a summary. It cuts deep, since each cut costs the prompt cache. */
export async function compact(
  account: Account,
  model: Model,
  messages: readonly Message[],
  { changedFiles, memory }: CompactionFacts,
): Promise<void> {
  const size = Math.min(estimateTokens({ messages, tools: [] }), model.contextTokens);
  const tail = startOfTail(messages, Math.min(size * KEPT_SHARE, MOST_KEPT_TOKENS));
  const middle = messages.slice(OPENING_MESSAGES, tail);
  const opening = messages.slice(0, OPENING_MESSAGES);
  if (middle.length === 0) {
    // The task alone is too long for this model, so it has to give.
    const shortened = opening.map((each) =>
      each.role === 'user' ? { ...each, text: clip(each.text, each.text.length >> 1) } : each,
    );
    await account.trace.append({ type: 'context.replaced', reason: 'compaction', messages: shortened });
    return;
  }
  const summary = clip(await summarise(account, model, middle), 8000);
  // Providers sign a turn together with all that came before it, so the kept turns can only go on as text.
  const recent = messages.slice(tail).map(transcribe).join('\n\n');
  const text = renderPrompt('compacted', { summary, recent, memory, changedFiles: changedFiles.join(', ') });
  await account.trace.append({
    type: 'context.replaced',
    reason: 'compaction',
    messages: [...opening, { role: 'user', text }],
  });
}
