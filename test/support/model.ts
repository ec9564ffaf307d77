const USAGE = { modelCalls: 1, inputTokens: 1000, cachedInputTokens: 0, outputTokens: 100, dollars: 0.01 };

/** One tool call, for a script. */
export function call(name, input = {}) {
  return { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) };
}

function isAgent(request) {
  return request.tools.some((tool) => tool.name === 'give_up');
}

/**
 * A model that plays the agent's turns in order, then gives up. A turn is a call, a list of calls, plain text, an
 * error to throw, or a function from the request to one of those. Other requests (the challenger, a diagnosis, a
 * summary) go to `aside`, which by default answers with text that they cannot use.
 */
export function scriptedModel(turns, { aside = () => 'No opinion.', contextTokens = 100_000, name = 'scripted' } = {}) {
  const remaining = [...turns];
  const requests = [];
  return {
    name,
    contextTokens,
    requests,
    agentRequests: () => requests.filter(isAgent),
    async complete(request) {
      request.signal?.throwIfAborted();
      requests.push({ ...request, messages: [...request.messages] });
      const next = isAgent(request) ? (remaining.shift() ?? call('give_up', { reason: 'The script ended.' })) : aside;
      const turn = typeof next === 'function' ? await next(request) : next;
      if (turn instanceof Error) throw turn;
      if (typeof turn === 'string') return { reply: { text: turn, calls: [] }, usage: USAGE };
      const calls = [turn].flat().map((each, index) => ({ id: `call_${requests.length}_${index}`, ...each }));
      return { reply: { text: '', calls }, usage: USAGE };
    },
  };
}
