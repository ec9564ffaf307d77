import { createHash } from 'node:crypto';
import http from 'node:http';
import { type Duplex, PassThrough } from 'node:stream';
import Docker from 'dockerode';
import { SandboxUnavailableError } from '../errors.ts';
import {
  baseEnv,
  DEFAULT_RESOURCE_LIMITS,
  kernelLimits,
  type ResourceLimits,
  SYSTEM_PATH,
  supervisorCommand,
} from '../guest-setup.ts';
import type { Machine, MachineSpec, Machines } from '../machine.ts';
import { newSandboxId, ownerHasDied } from '../owner.ts';
import { SCRATCH } from '../sandbox.ts';
import type { BuildSettings } from '../system/recipe.ts';
import { ensureImage, ownMounts, unlessStatus } from './image.ts';
import { ImageLayers, STORE_LABEL, SYSTEM_LABEL } from './image-layers.ts';

export interface DockerOptions {
  /** The engine's Unix socket. */
  socketPath: string;
  /** Replaces Debian's as the image on which the base system is built. */
  image?: string;
  build: BuildSettings;
  folder: string;
  limits: ResourceLimits;
}

const SANDBOX_LABEL = 'agent-fix.sandbox';
const PING_TIMEOUT_MS = 5000;

export async function openDocker({ socketPath, image, build, folder, limits }: DockerOptions): Promise<Machines> {
  await new Docker({ socketPath, host: undefined, timeout: PING_TIMEOUT_MS }).ping().catch((error: Error) => {
    throw new SandboxUnavailableError(
      `No Docker engine answers at ${socketPath}: ${error.message}`,
      'Start Docker and let this user open its socket, or name the socket in DOCKER_HOST.',
    );
  });
  const docker = new Docker({ socketPath, host: undefined });
  const base = await ensureImage(docker, image, build);
  const imageEnv = Object.fromEntries((base.Config.Env ?? []).map((entry) => entry.split(/=(.*)/s, 2)));
  const env = { ...imageEnv, ...baseEnv(imageEnv.PATH ?? SYSTEM_PATH) };
  const store = createHash('sha256').update(folder).digest('hex').slice(0, 12);
  const layers = new ImageLayers(docker, { store, system: base.Id }, folder);

  async function start({ layer, isBuilder = false }: MachineSpec): Promise<Machine> {
    const from = layer === undefined ? base.Id : await layers.use(layer);
    const container = await docker.createContainer(
      containerOptions({ from, system: base.Id, store, isBuilder }, isBuilder ? DEFAULT_RESOURCE_LIMITS : limits),
    );
    try {
      const socket = await attach(socketPath, container.id);
      const [stdout, stderr] = [new PassThrough(), new PassThrough()];
      docker.modem.demuxStream(socket, stdout, stderr);
      socket
        .on('error', () => {})
        .on('close', () => stderr.end())
        .on('end', () => socket.destroy());
      await container.start();
      return {
        stdin: socket,
        stdout,
        stderr,
        env,
        async save(name) {
          await unlessStatus(container.kill(), 409);
          await container.wait();
          await layers.save(name, container);
        },
        remove: () => remove(container).finally(() => socket.destroy()),
      };
    } catch (error) {
      await remove(container);
      throw error;
    }
  }

  async function removeOrphans(): Promise<number> {
    const containers = await docker.listContainers({ all: true, filters: { label: [`${STORE_LABEL}=${store}`] } });
    const orphans = containers.filter(({ Labels }) => ownerHasDied(Labels[SANDBOX_LABEL] ?? ''));
    await Promise.all(orphans.map(({ Id }) => remove(docker.getContainer(Id))));
    return orphans.length;
  }

  return { name: 'docker', variant: base.Id, layers, start, removeOrphans };
}

/** dockerode's own `attach` writes its options to the container's standard input, which would corrupt the channel. */
function attach(socketPath: string, containerId: string): Promise<Duplex> {
  const endpoint = `/containers/${containerId}/attach?stream=1&stdin=1&stdout=1&stderr=1`;
  return new Promise((resolve, reject) => {
    http
      .request({ socketPath, path: endpoint, method: 'POST', headers: { connection: 'Upgrade', upgrade: 'tcp' } })
      .on('upgrade', (_response, socket) => resolve(socket))
      .on('response', (response) => reject(new Error(`Docker refused to attach: ${response.resume().statusCode}`)))
      .on('error', reject)
      .end();
  });
}

async function remove(container: Docker.Container): Promise<void> {
  await unlessStatus(container.remove({ force: true, v: true }), 404, 409);
}

function containerOptions(
  { from, system, store, isBuilder }: { from: string; system: string; store: string; isBuilder: boolean },
  limits: ResourceLimits,
): Docker.ContainerCreateOptions {
  const { memoryBytes, tasks } = kernelLimits(limits);
  return {
    Image: from,
    Entrypoint: supervisorCommand({ limits }),
    Cmd: [],
    // The launcher gives up root, and so the added capabilities, before it starts the supervisor.
    User: '0:0',
    // An image's check would run a job's files as root.
    Healthcheck: { Test: ['NONE'] },
    Hostname: 'sandbox',
    WorkingDir: '/',
    Labels: { [STORE_LABEL]: store, [SYSTEM_LABEL]: system, [SANDBOX_LABEL]: newSandboxId() },
    // The supervisor's input closes when the worker dies, and that ends the container.
    OpenStdin: true,
    StdinOnce: true,
    // Volumes stay out of a committed image, and so out of layers.
    Volumes: { [SCRATCH]: {}, '/tmp': {} },
    HostConfig: {
      Init: false,
      Mounts: ownMounts(system, isBuilder),
      NetworkMode: isBuilder ? 'host' : 'none',
      ExtraHosts: ['sandbox:127.0.0.1'],
      CapDrop: ['ALL'],
      CapAdd: ['CHOWN', 'FOWNER', 'SETGID', 'SETUID'],
      SecurityOpt: ['no-new-privileges'],
      Memory: memoryBytes,
      MemorySwap: memoryBytes,
      PidsLimit: tasks,
      ShmSize: memoryBytes,
      // The engine would otherwise write the whole channel to its disk.
      LogConfig: { Type: 'none', Config: {} },
    },
  };
}
