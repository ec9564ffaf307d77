// The yardstick for a burst: Probot with a handler that does nothing.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pino } from 'pino';
import { createNodeMiddleware, Probot } from 'probot';

const { APP_ID: appId, PRIVATE_KEY: privateKey, WEBHOOK_SECRET: secret, GITHUB_API_URL: baseUrl } = process.env;
const probot = new Probot({ appId: Number(appId), privateKey, secret, baseUrl, log: pino({ level: 'silent' }) });
const middleware = await createNodeMiddleware((app) => app.on('issues.labeled', () => undefined), { probot });
const server = createServer(
  (request, response) => void middleware(request, response, () => response.writeHead(404).end()),
);
server.listen(0, '127.0.0.1', () => {
  const { port } = server.address() as AddressInfo;
  console.error(JSON.stringify({ webhooks: `http://127.0.0.1:${port}/api/github/webhooks` }));
});
