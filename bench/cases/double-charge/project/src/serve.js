import http from 'node:http';
import { json } from 'node:stream/consumers';

/** Serves JSON on a free port, which it sends to the parent process. */
export function serve(name, handle) {
  const server = http.createServer(async (request, response) => {
    const answer = await handle(await json(request), request, response);
    console.error(`${name} ${request.url} -> ${JSON.stringify(answer)}`);
    response.end(JSON.stringify(answer));
  });
  server.listen(0, '127.0.0.1', () => process.send(server.address().port));
}

export async function post(port, path, body, headers = {}) {
  const response = await fetch(`http://127.0.0.1:${port}${path}`, { method: 'POST', body: JSON.stringify(body), headers });
  return response.json();
}
