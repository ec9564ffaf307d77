import { getEventListeners } from 'node:events';
import { describe, expect, test } from 'vitest';
import { openModels } from '../../cli/settings/models.ts';
import { createOpenAiModel } from '../../worker/agent/models/openai-model.ts';
import { completion, startModelServer } from '../support/model-server.ts';

const QUESTION = { messages: [{ role: 'user', text: 'Hello' }], tools: [] };
const HELLO = completion({ content: 'Hi' });

async function modelOn(answers, options = {}) {
  const { baseUrl, requests } = await startModelServer(answers);
  const model = createOpenAiModel({
    name: 'some-model',
    api: 'chat',
    apiKey: 'key',
    baseUrl,
    timeoutMs: 60_000,
    contextTokens: 8000,
    prices: { input: 10, cachedInput: 1, output: 100 },
    retryDelaysMs: [1, 1],
    ...options,
  });
  return { model, requests };
}

function followUp({ reply }) {
  const results = reply.calls.map((call) => ({ role: 'tool', callId: call.id, text: 'done' }));
  return { messages: [...QUESTION.messages, { role: 'assistant', ...reply }, ...results], tools: [] };
}

test("a request leaves no listener on the run's signal", async () => {
  const { model } = await modelOn([{ status: 503, body: 'down' }, HELLO]);
  const { signal } = new AbortController();
  await model.complete({ ...QUESTION, signal });
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

describe('Chat Completions', () => {
  test('sends no sampling option unless one is set, and prices cached input apart', async () => {
    const usage = { prompt_tokens: 1000, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 600 } };
    const { model, requests } = await modelOn([completion({ content: 'Hi' }, usage)]);
    const response = await model.complete(QUESTION);
    expect(Object.keys(requests[0].body).sort()).toEqual(['messages', 'model']);
    expect(response.usage).toMatchObject({ inputTokens: 1000, cachedInputTokens: 600, outputTokens: 10 });
    expect(response.usage.dollars).toBeCloseTo((400 * 10 + 600 + 10 * 100) / 1e6, 9);
  });

  test("returns the provider's opaque fields unchanged in the next turn", async () => {
    const message = {
      content: null,
      reasoning_content: 'thinking',
      reasoning_details: [{ data: 'b' }, { data: 'a' }],
      tool_calls: [
        { id: 'c1', type: 'function', function: { name: 'eval', arguments: '{}' }, extra_content: { signature: 's' } },
      ],
    };
    const { model, requests } = await modelOn([completion(message)]);
    await model.complete(followUp(await model.complete(QUESTION)));
    expect(requests[1].body.messages.slice(1)).toEqual([
      { role: 'assistant', ...message },
      { role: 'tool', tool_call_id: 'c1', content: 'done' },
    ]);
  });

  test('takes calls without an id, with object arguments or with broken JSON, and estimates missing usage', async () => {
    const calls = [
      { type: 'function', function: { name: 'view', arguments: { path: 'a' } } },
      { id: 'c2', type: 'function', function: { name: 'edit', arguments: '{"path": "a' } },
    ];
    const { model, requests } = await modelOn([completion({ tool_calls: calls }, null)]);
    const response = await model.complete(QUESTION);
    expect(response.reply.calls.map((call) => call.arguments)).toEqual(['{"path":"a"}', '{"path": "a']);
    expect(response.usage.outputTokens).toBeGreaterThan(0);
    await model.complete(followUp(response));
    const [, echoed, result] = requests[1].body.messages;
    expect(echoed.tool_calls[0].id).toBe(result.tool_call_id);
    expect(echoed.tool_calls[1].function.arguments).toBe('{}');
  });

  test('clamps an output limit that equals the context, and renames it for a reasoning model', async () => {
    const refusal = { status: 400, body: { error: { param: 'max_tokens', code: 'unsupported_parameter' } } };
    const { model, requests } = await modelOn([refusal, HELLO], { maxOutputTokens: 8000 });
    await model.complete({ messages: [{ role: 'user', text: 'x'.repeat(8000) }], tools: [] });
    expect(requests[0].body.max_tokens).toBeLessThan(6000);
    expect(requests[1].body.max_completion_tokens).toBe(requests[0].body.max_tokens);
  });
});

test('Responses stores nothing, and replays every output item in order', async () => {
  const output = [
    { type: 'reasoning', id: 'r1', encrypted_content: 'secret', summary: [] },
    { type: 'message', role: 'assistant', phase: 'commentary', content: [{ type: 'output_text', text: 'Looking' }] },
    { type: 'function_call', call_id: 'c1', name: 'eval', arguments: '{}' },
  ];
  const body = { object: 'response', output, error: null, usage: { input_tokens: 5, output_tokens: 7 } };
  const { model, requests } = await modelOn([{ body }], { api: 'responses' });
  const response = await model.complete({ ...QUESTION, tools: [{ name: 'eval', description: 'Run', parameters: {} }] });
  expect(response.reply).toMatchObject({ text: 'Looking', calls: [{ id: 'c1', name: 'eval' }] });
  expect(requests[0]).toMatchObject({ url: '/v1/responses', body: { store: false, tools: [{ name: 'eval' }] } });
  await model.complete(followUp(response));
  expect(requests[1].body.input.slice(1)).toEqual([
    ...output,
    { type: 'function_call_output', call_id: 'c1', output: 'done' },
  ]);
});

describe('provider faults', () => {
  test.each([
    ['a 500', { status: 500, body: {} }],
    ['a rate limit', { status: 429, body: { error: { code: 'rate_limit_exceeded' } } }],
    ['a 200 that holds an error', { body: { error: { code: 502, message: 'upstream' } } }],
    ['an error inside a choice', { body: { choices: [{ message: { content: '' }, error: { code: 502 } }] } }],
    ['a 200 that holds HTML', { body: '<html>gateway</html>' }],
    ['no choices', { body: { choices: [] } }],
    ['a dropped connection', (response) => response.destroy()],
  ])('tries again after %s', async (_name, fault) => {
    const { model } = await modelOn([fault, HELLO]);
    expect((await model.complete(QUESTION)).reply.text).toBe('Hi');
  });

  test('gives up on a body that stalls', async () => {
    const { model } = await modelOn([(response) => response.writeHead(200).write('{')], { timeoutMs: 50 });
    await expect(model.complete(QUESTION)).rejects.toMatchObject({ fault: 'unavailable' });
  });

  test.each([
    ['rejected', 'quota', { status: 429, body: { error: { code: 'insufficient_quota', message: 'Spent' } } }],
    ['rejected', 'OPENAI_API_KEY', { status: 401, body: { error: { message: 'Wrong key' } } }],
    ['rejected', 'credit', { body: { error: { code: 402, message: 'Payment' } } }],
    ['rejected', 'signature is missing', { status: 400, body: [{ error: { message: 'signature is missing' } }] }],
    ['overflow', 'too long', { status: 400, body: { error: { code: 'context_length_exceeded', message: 'No' } } }],
    ['overflow', 'too long', { status: 400, body: { error: { type: 'exceed_context_size_error', message: 'No' } } }],
    ['overflow', 'too long', { status: 400, body: [{ error: { message: 'The input token count (9) exceeds 8' } }] }],
  ])('reports %s (%s) without trying again', async (fault, words, answer) => {
    const { model, requests } = await modelOn([answer]);
    await expect(model.complete(QUESTION)).rejects.toMatchObject({ fault, message: expect.stringContaining(words) });
    expect(requests).toHaveLength(1);
  });

  test('an abort ends the wait that Retry-After asks for', async () => {
    const stop = new AbortController();
    const limited = (response) => {
      response.writeHead(429, { 'retry-after': '86400' }).end('{}');
      setTimeout(() => stop.abort(new Error('Stopped')), 50);
    };
    const { model, requests } = await modelOn([limited]);
    await expect(model.complete({ ...QUESTION, signal: stop.signal })).rejects.toThrow('Stopped');
    expect(requests).toHaveLength(1);
  });
});

test('settings: no provider means no model, a base URL means Chat Completions, and a bad value is named', async () => {
  expect(openModels(undefined, {})).toBeNull();
  const { baseUrl, requests } = await startModelServer([HELLO]);
  const models = openModels(undefined, {
    OPENAI_BASE_URL: baseUrl,
    AGENT_FIX_MODEL: 'big',
    AGENT_FIX_RESEARCH_MODEL: 'small',
  });
  await models.research.complete(QUESTION);
  expect(requests[0]).toMatchObject({ url: '/v1/chat/completions', body: { model: 'small' } });
  expect(() => openModels(undefined, { OPENAI_BASE_URL: 'localhost:8080' })).toThrow('OPENAI_BASE_URL');
});
