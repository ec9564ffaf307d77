import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { openModels } from '../../cli/settings/models.ts';
import { DEFAULT_LIMITS } from '../../src/domain/config.ts';
import { addUsage, costOf, NO_USAGE } from '../../src/domain/usage.ts';
import { ask } from '../../worker/agent/models/ask.ts';
import { firstDialect } from '../../worker/agent/models/dialect.ts';
import { classify } from '../../worker/agent/models/faults.ts';
import { tryOutModel } from '../../worker/agent/models/try-out.ts';
import { startDeadline } from '../../worker/pipeline/deadline.ts';
import { endingOfError } from '../../worker/pipeline/endings.ts';
import { completion, startModelServer } from '../support/model-server.ts';

const TOOLS = [{ name: 'eval', description: 'Run', parameters: { type: 'object' } }];
const QUESTION = {
  messages: [
    { role: 'system', text: 'Fix it.' },
    { role: 'user', text: 'Hello' },
  ],
  tools: TOOLS,
};
const HELLO = completion({ content: 'Hi' });
const RESPONSE = { body: { output: [{ type: 'message', content: [{ text: 'Hi' }] }] } };
const refusal = (error, status = 400) => ({ status, body: { error } });
const NO_TOOLS_WITH_REASONING = refusal({
  param: 'reasoning_effort',
  message: 'Function tools cannot be combined with reasoning here. Use /v1/responses.',
});

async function modelOn(answers, env = {}) {
  const { baseUrl, requests } = await startModelServer(answers);
  return { model: openModels(undefined, { OPENAI_BASE_URL: baseUrl, ...env }).main, requests };
}

test.each([
  ['gpt-5.4', undefined, { api: 'responses', reasoningEffort: 'medium' }],
  ['gpt-5.4', 'https://api.openai.com/v1', { api: 'responses', reasoningEffort: 'medium' }],
  ['my-deployment', 'https://team.openai.azure.com/openai/v1/', { api: 'responses', reasoningEffort: 'medium' }],
  ['claude-sonnet-4-5', 'https://api.anthropic.com/v1/', { api: 'messages', cacheMarks: true }],
  ['anthropic/claude-sonnet-4-5', 'https://gateway.example/v1', { api: 'chat', cacheMarks: true }],
  ['local', 'http://127.0.0.1:8080/v1', { api: 'chat', reasoningEffort: undefined, cacheMarks: false }],
])('%s at %s starts as %o', (name, baseUrl, dialect) => {
  expect(firstDialect({ name, baseUrl })).toMatchObject(dialect);
});

describe('a refusal teaches the wire format', () => {
  test('a gateway that refuses tools with reasoning gets Responses from then on', async () => {
    const { model, requests } = await modelOn([NO_TOOLS_WITH_REASONING, RESPONSE]);
    await model.complete(QUESTION);
    await model.complete(QUESTION);
    expect(requests.map(({ url }) => url)).toEqual(['/v1/chat/completions', '/v1/responses', '/v1/responses']);
    expect(requests[2].body.reasoning).toEqual({ effort: 'medium' });
  });

  test('one that has no Responses either is asked without reasoning', async () => {
    const answers = [NO_TOOLS_WITH_REASONING, { status: 404, body: 'Not found' }, NO_TOOLS_WITH_REASONING, HELLO];
    const { model, requests } = await modelOn(answers);
    await model.complete(QUESTION);
    expect(requests[3]).toMatchObject({ url: '/v1/chat/completions', body: { reasoning_effort: 'none' } });
  });

  test("the operator's format and effort are never given up", async () => {
    const env = { AGENT_FIX_MODEL_API: 'chat', AGENT_FIX_REASONING_EFFORT: 'high' };
    const { model, requests } = await modelOn([NO_TOOLS_WITH_REASONING], env);
    await expect(model.complete(QUESTION)).rejects.toMatchObject({ fault: 'rejected' });
    expect(requests).toHaveLength(1);
  });

  test('a model that does not reason is asked for neither effort nor encrypted reasoning', async () => {
    const answers = [refusal({ param: 'include' }), refusal({ param: 'reasoning.effort' }), RESPONSE];
    const { model, requests } = await modelOn(answers, { AGENT_FIX_MODEL: 'gpt-4o', AGENT_FIX_MODEL_API: 'responses' });
    await model.complete(QUESTION);
    expect(Object.keys(requests[2].body).sort()).toEqual(['input', 'model', 'store', 'tools']);
  });

  test('refusals that contradict each other end', async () => {
    const answers = Array(20).fill([NO_TOOLS_WITH_REASONING, refusal({ param: 'reasoning_effort' })]);
    const { model } = await modelOn(answers.flat(), { AGENT_FIX_MODEL_API: 'chat' });
    await expect(model.complete(QUESTION)).rejects.toMatchObject({ fault: 'rejected' });
  });

  test('a model without sight gets the text, and is told what is missing', async () => {
    const { model, requests } = await modelOn([refusal({ message: 'Image input is not supported' }, 500), HELLO]);
    await model.complete({
      messages: [{ role: 'user', text: 'See', images: ['data:image/png;base64,AA=='] }],
      tools: [],
    });
    expect(requests[0].body.messages[0].content[1].image_url.url).toBe('data:image/png;base64,AA==');
    expect(requests[1].body.messages[0].content).toContain('images are left out');
  });

  test('reasoning that was signed for another conversation is left out', async () => {
    const native = { api: 'chat', items: [{ role: 'assistant', content: 'Earlier', reasoning_details: ['signed'] }] };
    const { model, requests } = await modelOn([refusal({ message: 'Invalid signature in thinking block' }), HELLO]);
    await model.complete({ messages: [{ role: 'assistant', text: 'Earlier', calls: [], native }], tools: [] });
    expect(requests[1].body.messages).toEqual([{ role: 'assistant', content: 'Earlier' }]);
  });
});

describe('Claude', () => {
  const mark = { cache_control: { type: 'ephemeral' } };

  test('behind a gateway, has its system prompt and the end of the conversation marked for the cache', async () => {
    const { model, requests } = await modelOn([HELLO], { AGENT_FIX_MODEL: 'anthropic/claude-sonnet-4-5' });
    await model.complete(QUESTION);
    expect(requests[0].body.messages.map(({ content }) => content)).toEqual([
      [{ type: 'text', text: 'Fix it.', ...mark }],
      [{ type: 'text', text: 'Hello', ...mark }],
    ]);
  });

  test('in its own format, gets its blocks back unchanged and all results in one turn', async () => {
    const content = [
      { type: 'thinking', thinking: 'Hm', signature: 's' },
      ...['a', 'b'].map((id) => ({ type: 'tool_use', id, name: 'eval', input: { id } })),
    ];
    const usage = { input_tokens: 10, cache_read_input_tokens: 900, cache_creation_input_tokens: 90, output_tokens: 5 };
    const env = { AGENT_FIX_MODEL: 'claude-sonnet-4-5', AGENT_FIX_MODEL_API: 'messages' };
    const { model, requests } = await modelOn([{ body: { content, usage } }], env);
    const first = await model.complete(QUESTION);
    expect(first.reply.calls[1]).toEqual({ id: 'b', name: 'eval', arguments: '{"id":"b"}' });
    expect(first.usage).toMatchObject({ inputTokens: 1000, cachedInputTokens: 900, outputTokens: 5 });

    const results = ['a', 'b'].map((callId) => ({ role: 'tool', callId, text: 'done' }));
    const messages = [...QUESTION.messages, { role: 'assistant', ...first.reply }, ...results];
    await model.complete({ messages, tools: TOOLS });
    expect(requests[1]).toMatchObject({ url: '/v1/messages', body: { system: [{ text: 'Fix it.', ...mark }] } });
    expect(requests[1].body.messages).toEqual([
      { role: 'user', content: [{ type: 'text', text: 'Hello' }] },
      { role: 'assistant', content },
      {
        role: 'user',
        content: [
          { type: 'tool_result', tool_use_id: 'a', content: 'done' },
          { type: 'tool_result', tool_use_id: 'b', content: 'done', ...mark },
        ],
      },
    ]);
  });
});

describe('cost', () => {
  test('a known model needs no setting for its prices or its window', async () => {
    const { model } = await modelOn([HELLO], { AGENT_FIX_MODEL: 'gpt-4.1' });
    expect(model.contextTokens).toBeGreaterThan(900_000);
    expect((await model.complete(QUESTION)).usage.dollars).toBeCloseTo((1000 * 2 + 100 * 8) / 1e6, 9);
  });

  test('that of an unknown model is said to be unknown', async () => {
    const { model } = await modelOn([HELLO], { AGENT_FIX_MODEL: 'home-made' });
    const total = addUsage(NO_USAGE, (await model.complete(QUESTION)).usage);
    expect(costOf(total)).toBe('an unknown amount');
    expect(costOf(addUsage(total, { ...NO_USAGE, dollars: 1 }))).toBe('at least $1.00');
  });

  test('thinking that shows only in the total counts as output', async () => {
    const { model } = await modelOn([completion({}, { prompt_tokens: 10, completion_tokens: 5, total_tokens: 915 })]);
    expect((await model.complete(QUESTION)).usage.outputTokens).toBe(905);
  });
});

describe('faults', () => {
  const LONG = { messages: [{ role: 'user', text: 'x'.repeat(40_000) }], tools: TOOLS };

  test('a refusal in any words is an overflow if the request passes once it is short', async () => {
    const unheardOf = refusal({ message: 'Zu viele Token' });
    await expect((await modelOn([unheardOf, HELLO])).model.complete(LONG)).rejects.toMatchObject({ fault: 'overflow' });
    await expect((await modelOn([unheardOf])).model.complete(LONG)).rejects.toMatchObject({ fault: 'rejected' });
  });

  test("a malformed call that the server refuses is the model's reply", async () => {
    const { model } = await modelOn([refusal({ code: 'tool_use_failed', failed_generation: '<eval' })]);
    expect((await model.complete(QUESTION)).reply).toEqual({ text: '<eval', calls: [] });
  });

  test('an enormous answer is refused, however well it compresses', async () => {
    const packed = gzipSync(Buffer.alloc(9 * 2 ** 20, ' '));
    const { model, requests } = await modelOn([
      (out) => out.writeHead(200, { 'content-encoding': 'gzip' }).end(packed),
    ]);
    await expect(model.complete(QUESTION)).rejects.toThrow('over 8 MiB');
    expect(requests).toHaveLength(1);
  });

  test('a hung server gets one try', async () => {
    const { model, requests } = await modelOn([() => {}], { AGENT_FIX_MODEL_SECONDS: '1' });
    await expect(model.complete(QUESTION)).rejects.toMatchObject({ fault: 'unavailable' });
    expect(requests.length).toBeLessThanOrEqual(1);
  });

  test('one that outlasts the run is named, and the run goes back to the queue', async () => {
    const { model } = await modelOn([() => {}]);
    const limits = { ...DEFAULT_LIMITS, minutes: 0.005 };
    const { signal } = startDeadline(limits.minutes);
    const error = await ask({ limits, signal }, { model, purpose: 'agent', ...QUESTION }).catch((thrown) => thrown);
    expect(() => endingOfError({ signal }, error)).toThrow("The model's server gave no answer");
    expect(endingOfError({ signal, lastTry: true }, error).outcome).toBe('infrastructure');
  });

  test('our own bug is not blamed on the server', () => {
    expect(() => classify(new TypeError('x is undefined'))).toThrow(TypeError);
  });
});

test('trying a model out takes a real tool call', async () => {
  const called = completion({ tool_calls: [{ id: '1', function: { name: 'ready', arguments: '{}' } }] });
  const { model } = await modelOn([called, HELLO], { AGENT_FIX_MODEL: 'home-made' });
  expect(await tryOutModel(model)).toContain('cost is unknown');
  await expect(tryOutModel(model)).rejects.toThrow('answered "Hi"');
});
