import { UsageError } from '../../../src/domain/errors.ts';
import { oneLine } from '../../../src/domain/text.ts';
import type { Model, ToolDefinition } from './model.ts';

const PATIENCE_MS = 120_000;
const READY: ToolDefinition = {
  name: 'ready',
  description: 'Say that you are ready.',
  parameters: { type: 'object', properties: { note: { type: 'string' } } },
};

/** Has the model make one tool call, and says how it went. Rejects with the cause and the remedy. */
export async function tryOutModel(model: Model): Promise<string> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const { reply, usage } = await model
    .complete({ messages: [{ role: 'user', text: `Call the tool "${READY.name}".` }], tools: [READY], signal })
    .catch((error: unknown) => {
      if (!signal.aborted) throw error;
      throw new UsageError(`${model.name} gave no answer in ${PATIENCE_MS / 1000} seconds.`, 'Check OPENAI_BASE_URL.');
    });
  if (!reply.calls.some(({ name }) => name === READY.name)) {
    throw new UsageError(
      `${model.name} was asked for a tool call and answered "${oneLine(reply.text, 100)}".`,
      'Choose a model that calls tools, and turn tool calls on in its server.',
    );
  }
  const found = `${model.name} made a tool call, and is given ${model.contextTokens.toLocaleString('en-US')} tokens of context`;
  if (!usage.unpricedCalls) return found;
  return `${found}.\nIts cost is unknown, so no dollar cap holds it. Set AGENT_FIX_PRICE_INPUT and AGENT_FIX_PRICE_OUTPUT.`;
}
