import { readFile } from 'node:fs/promises';
import type { Sandbox } from '../../../../sandbox/sandbox.ts';
import { packageFile } from '../../../../src/domain/package-file.ts';
import type { Service } from '../../../../src/domain/plan.ts';
import { oneLine } from '../../../../src/domain/text.ts';
import { kindOf, type ServiceKind } from './service.ts';

const START_TIMEOUT_MS = 60_000;
const NOT_INSTALLED = 127;

/** Resolves to null once the server answers, or to why it does not. */
async function start(
  sandbox: Sandbox,
  kind: ServiceKind,
  service: Service,
  port: number,
  signal?: AbortSignal,
): Promise<string | null> {
  const script = await readFile(packageFile(`worker/replay/environment/services/guest/${kind.name}.sh`), 'utf8');
  const server = await sandbox.spawn({ argv: ['bash', '-c', script, kind.name, `${port}`], env: service.env });
  let log = '';
  for (const stream of [server.stdout, server.stderr]) {
    stream.on('data', (chunk) => {
      log = `${log}${chunk}`.slice(-300);
    });
  }
  const wait = `until ${kind.ready}; do kill -0 ${server.pid} || exit 1; sleep 0.02; done`;
  const answer = await sandbox.run({
    argv: ['bash', '-c', wait, 'wait', `${port}`],
    timeoutMs: START_TIMEOUT_MS,
    signal,
  });
  if (answer.exitCode === 0) return null;
  server.kill();
  if ((await server.exited) === NOT_INSTALLED) return `the sandbox lacks the system package ${kind.systemPackage}`;
  return oneLine(log, 300) || 'it did not answer';
}

/** Starts what can be started, and returns how the result differs from CI's containers. */
export async function startServices(
  sandbox: Sandbox,
  services: readonly Service[],
  signal?: AbortSignal,
): Promise<string[]> {
  const started = services.map(async (service) => {
    const kind = kindOf(service);
    if (!kind)
      return `The service ${service.name} (${service.image}) was not started: only Redis and PostgreSQL can be.`;
    const port = service.ports[0] ?? kind.port;
    const fault = await start(sandbox, kind, service, port, signal);
    if (fault) return `The service ${service.name} was not started: ${fault}.`;
    return `The service ${service.name} is the machine's ${kind.systemPackage} on localhost:${port}, not a container.`;
  });
  return Promise.all(started);
}
