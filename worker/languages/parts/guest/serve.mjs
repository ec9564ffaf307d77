// For debuggers that are programs of their own: offers the worker a port, and waits for it.
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import net from 'node:net';

export async function listen() {
  const server = net.createServer({ noDelay: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return server;
}

export async function waitForWorker(argv) {
  const server = await listen();
  const announcement = { pid: process.pid, port: server.address().port, argv, cwd: process.cwd() };
  appendFileSync(process.env.AGENT_FIX_DEBUG_PIPE, `${JSON.stringify(announcement)}\n`);
  const [socket] = await once(server, 'connection');
  server.close();
  return socket.on('error', () => {});
}
