import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { messageOf } from '../../../src/domain/errors.ts';
import type { Message, ToolCall } from '../../../src/domain/message.ts';
import { NO_USAGE } from '../../../src/domain/usage.ts';
import type { Model, ModelRequest, ModelResponse, ToolDefinition } from './model.ts';

type Call = Omit<ToolCall, 'id'>;

export interface Console {
  input: Readable;
  /** Where the prompt and the line being typed appear. Left out when the input is not a terminal. */
  terminal?: NodeJS.WritableStream;
  print(text: string): void;
}

const END_OF_INPUT: Call = { name: 'give_up', arguments: JSON.stringify({ reason: 'The input ended.' }) };

/** Reads `TOOL {json}` or a tool's short form. An unknown tool is passed on, for the loop to explain. */
export function parseCall(line: string, tools: readonly ToolDefinition[]): Call {
  const [, name = '', words = ''] = /^\s*(\S*)\s*(.*?)\s*$/s.exec(line) ?? [];
  if (/^\{\s*["}]/.test(words)) return { name, arguments: words };
  const tool = tools.find((candidate) => candidate.name === name);
  return { name, arguments: JSON.stringify(tool?.shortForm?.(words) ?? {}) };
}

function describeTools(tools: readonly ToolDefinition[]): string {
  return tools
    .map(({ name, description, parameters }) => {
      const fields = Object.keys(parameters.properties ?? {}).join(', ');
      return `${name} {${fields}}\n    ${description}`;
    })
    .join('\n');
}

function unseen(messages: readonly Message[]): Message[] {
  const afterLastReply = messages.findLastIndex((message) => message.role === 'assistant') + 1;
  return messages.slice(afterLastReply).filter((message) => message.role !== 'system');
}

/** Puts a person in the model's seat: each line of input is one tool call. */
export function createHumanModel({ input, terminal, print }: Console): Model & { close(): void } {
  let toolNames: string[] = [];
  let calls = 0;
  const reader = createInterface({
    input,
    output: terminal,
    prompt: 'agent-fix> ',
    completer: (line: string) => [toolNames.filter((name) => name.startsWith(line)), line],
  });
  const lines = reader[Symbol.asyncIterator]();
  // A terminal in raw mode swallows Ctrl-C, which should still end the run.
  reader.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));

  async function readCall(tools: readonly ToolDefinition[]): Promise<Call> {
    for (;;) {
      if (terminal && !input.readableEnded) reader.prompt();
      const { value: line, done } = await lines.next();
      if (done) return END_OF_INPUT;
      try {
        if (line.trim() === 'help') print(describeTools(tools));
        else if (line.trim() !== '') return parseCall(line, tools);
      } catch (error) {
        print(messageOf(error));
      }
    }
  }

  async function complete({ messages, tools, signal }: ModelRequest): Promise<ModelResponse> {
    for (const message of unseen(messages)) print(message.text);
    toolNames = tools.map((tool) => tool.name);
    if (calls === 0) print(`\nOne call a line: ${toolNames.join(', ')}. "help" describes them.`);
    const stopReading = (): void => reader.close();
    signal?.addEventListener('abort', stopReading);
    const call = await readCall(tools);
    signal?.removeEventListener('abort', stopReading);
    signal?.throwIfAborted();
    calls += 1;
    return { reply: { text: '', calls: [{ id: `human_${calls}`, ...call }] }, usage: NO_USAGE };
  }

  return { name: 'human', contextTokens: Infinity, interactive: true, complete, close: () => reader.close() };
}
