import http from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll } from 'vitest';

const servers = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

export function completion(message, usage = { prompt_tokens: 1000, completion_tokens: 100 }) {
  return { body: { choices: [{ message: { role: 'assistant', ...message } }], usage } };
}

/** A provider on loopback. Each answer is `{ status, headers, body }`, or a function given the response to misuse. */
export async function startModelServer(answers) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    requests.push({ url: request.url, body: await json(request) });
    const answer = answers[Math.min(requests.length, answers.length) - 1];
    if (typeof answer === 'function') return answer(response);
    const isText = typeof answer.body === 'string';
    response.writeHead(answer.status ?? 200, {
      'content-type': isText ? 'text/html' : 'application/json',
      ...answer.headers,
    });
    response.end(isText ? answer.body : JSON.stringify(answer.body));
  });
  servers.push(server);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return { baseUrl: `http://127.0.0.1:${server.address().port}/v1`, requests };
}
