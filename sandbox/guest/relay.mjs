import { once } from 'node:events';
import net from 'node:net';
import { lineageOf, peerOf } from './processes.mjs';

function splice(socket, stream) {
  socket.on('error', () => stream.destroy());
  stream.on('close', () => socket.end(() => socket.destroy()));
  socket.pipe(stream).pipe(socket);
}

/**
 * The system's resolver would load whichever modules a job has named in /etc/nsswitch.conf.
 * @type {net.LookupFunction}
 */
function lookup(_host, _options, done) {
  process.nextTick(done, null, [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ]);
}

export async function connect(stream, { port }) {
  const socket = net.connect({
    host: 'localhost',
    port,
    lookup,
    autoSelectFamily: true,
    allowHalfOpen: true,
    noDelay: true,
  });
  await once(socket, 'connect').catch((error) => {
    throw Object.assign(new Error(`Nothing answers on port ${port} in the sandbox.`), { code: error.code });
  });
  stream.note({});
  splice(socket, stream);
}

/** Opens a loopback port that leads to the worker's proxy, for the processes of one job alone. */
export async function openProxyPort(channel, jobId, mark) {
  const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    const pid = socket.remotePort && peerOf(socket, mark);
    if (pid) splice(socket, channel.open({ job: jobId, lineage: lineageOf(pid) }));
    else socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}
