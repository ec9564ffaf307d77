import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { parse } from 'yaml';
import { z } from 'zod';
import { packageFile } from '../src/domain/package-file.ts';

const turnSchema = z.array(z.record(z.string(), z.unknown()));
const scriptSchema = z.array(
  z.object({ cue: z.string(), turns: z.array(turnSchema), challenge: z.string().optional() }),
);
const requestSchema = z.object({
  messages: z.array(z.object({ role: z.string(), content: z.string().nullish() })),
  tools: z.array(z.object({ function: z.object({ name: z.string() }) })).default([]),
});
type Request = z.infer<typeof requestSchema>;
type Script = z.infer<typeof scriptSchema>;

const GIVE_UP = [{ give_up: { reason: "The demo's script has no further step." } }];

/** Where in the conversation the cue was last given, or -1. */
function indexOfCue({ messages }: Request, cue: string): number {
  return messages.findLastIndex(({ role, content }) => role === 'user' && content?.includes(cue));
}

/** The script plays the repairing agent and the challenger. Any other question gets an empty answer. */
function nextTurn(script: Script, request: Request): z.infer<typeof turnSchema> {
  const offers = (name: string): boolean => request.tools.some((tool) => tool.function.name === name);
  const cued = script.filter(({ cue }) => indexOfCue(request, cue) >= 0);
  const code = cued.findLast(({ challenge }) => challenge)?.challenge;
  if (offers('write_tests') && code) return [{ write_tests: { code } }];
  if (!offers('submit')) return [];
  const part = cued.at(-1);
  if (!part) return GIVE_UP;
  const replies = request.messages.slice(indexOfCue(request, part.cue)).filter(({ role }) => role === 'assistant');
  return part.turns[replies.length] ?? GIVE_UP;
}

function completion(script: Script, request: Request): unknown {
  const calls = nextTurn(script, request)
    .flatMap((call) => Object.entries(call))
    .map(([name, input]) => ({
      id: randomUUID(),
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
  const message = calls.length > 0 ? { content: null, tool_calls: calls } : { content: '{}' };
  return {
    choices: [
      { index: 0, message: { role: 'assistant', ...message }, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' },
    ],
    usage: { prompt_tokens: 0, completion_tokens: 0 },
  };
}

/** Serves script.yml as an OpenAI-compatible Chat Completions endpoint on loopback. */
export async function startScriptedModel(): Promise<{ baseUrl: string; stop(): void }> {
  const script = scriptSchema.parse(parse(await readFile(packageFile('demo/script.yml'), 'utf8')));
  const server = createServer((request, response) => {
    json(request)
      .then((body) => JSON.stringify(completion(script, requestSchema.parse(body))))
      .then((reply) => response.writeHead(200, { 'content-type': 'application/json' }).end(reply))
      .catch(() => response.writeHead(400).end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    stop: () => server.close().closeAllConnections(),
  };
}
