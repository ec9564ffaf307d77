// The one process that a driver starts in a sandbox. It serves the worker's requests over standard input and output.
import { Channel } from './channel.mjs';
import { erase, read, write } from './files.mjs';
import { Jobs } from './jobs.mjs';
import { connect } from './relay.mjs';

const settings = JSON.parse(process.argv[2]);

// Test scripts that clean up with `pkill node` must not end the sandbox, and SIGUSR1 must not open the inspector.
process.title = 'supervisor';
for (const name of ['SIGUSR1', 'SIGTERM', 'SIGINT', 'SIGHUP']) process.on(name, () => {});

const operations = {
  ping: (stream) => stream.resume().end(),
  output: () => {},
  start: (stream, request) => jobs.start(stream, request),
  connect,
  read,
  write,
  erase,
};

const channel = new Channel({
  input: process.stdin,
  output: process.stdout,
  side: 'supervisor',
  async onStream(stream, request) {
    try {
      await operations[request.operation](stream, request);
    } catch (error) {
      stream.destroy(error);
    }
  },
  onFault(error) {
    throw error;
  },
});
const jobs = new Jobs(channel, settings);

// The worker has closed the sandbox or died. Every other process ends with this one.
process.stdin.on('end', () => process.exit(0));
