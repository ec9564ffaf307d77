// `go test` and `go run` start this in place of their program. It joins Delve to the worker, which launches it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { listen, waitForWorker } from '../../parts/guest/serve.mjs';

const server = await listen();
const address = `127.0.0.1:${server.address().port}`;
const delve = spawn(process.env.AGENT_FIX_DLV, ['dap', '--check-go-version=false', '--client-addr', address], {
  stdio: 'inherit',
});
let status = 1;
delve.on('exit', () => process.exit(status));

const [adapter] = await once(server, 'connection');
const argv = process.argv.slice(2).map((word) => word.replace(/^-test\.timeout=.*/, '-test.timeout=0'));
const worker = await waitForWorker(argv);
adapter
  .on('error', () => {})
  .pipe(worker)
  .pipe(adapter);
// Delve's own exit status says nothing of the program's.
adapter.on('data', (chunk) => {
  status = Number(/(?:"exitCode":|has exited with status )(-?\d+)/.exec(chunk)?.[1] ?? status);
});
