import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { type Duplex, PassThrough, Readable } from 'node:stream';
import Docker from 'dockerode';
import { pack } from 'tar-stream';
import { SandboxUnavailableError } from '../errors.ts';
import {
  accountFiles,
  BASE_ENV,
  GUEST_FOLDER,
  kernelLimits,
  type ResourceLimits,
  SANDBOX_FOLDER,
  supervisorCommand,
  USER_ID,
} from '../guest-setup.ts';
import type { Machine, Machines } from '../machine.ts';
import { newSandboxId, ownerHasDied } from '../owner.ts';
import { CHECKOUT, HOME, SCRATCH } from '../sandbox.ts';
import { ensureImage, unlessStatus } from './image.ts';
import { ImageLayers, STORE_LABEL } from './image-layers.ts';

export interface DockerOptions {
  /** The engine's Unix socket. */
  socketPath: string;
  /** Replaces the image of sandbox/Dockerfile. */
  image?: string;
  folder: string;
  limits: ResourceLimits;
}

const SANDBOX_LABEL = 'agent-fix.sandbox';
const PING_TIMEOUT_MS = 5000;
const NODE_PATH = '/usr/local/bin/node';

export async function openDocker({ socketPath, image, folder, limits }: DockerOptions): Promise<Machines> {
  await new Docker({ socketPath, host: undefined, timeout: PING_TIMEOUT_MS }).ping().catch((error: Error) => {
    throw new SandboxUnavailableError(
      `No Docker engine answers at ${socketPath}: ${error.message}`,
      'Start Docker and let this user open its socket, or name the socket in DOCKER_HOST.',
    );
  });
  const docker = new Docker({ socketPath, host: undefined });
  const base = await docker.getImage(await ensureImage(docker, image)).inspect();
  const imageEnv = Object.fromEntries((base.Config.Env ?? []).map((entry) => entry.split(/=(.*)/s, 2)));
  const env = { PATH: '/usr/local/bin:/usr/bin:/bin', ...imageEnv, ...BASE_ENV };
  const store = createHash('sha256').update(folder).digest('hex').slice(0, 12);
  const layers = new ImageLayers(docker, store, folder);

  async function start(layer: string | undefined): Promise<Machine> {
    const from = layer === undefined ? base.Id : await layers.use(layer);
    const container = await docker.createContainer(containerOptions(from, store, limits));
    try {
      await container.putArchive(guestArchive(), { path: '/' });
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
        nodePath: NODE_PATH,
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

  return { name: 'docker', layers, start, removeOrphans };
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

function containerOptions(image: string, store: string, limits: ResourceLimits): Docker.ContainerCreateOptions {
  const { memoryBytes, tasks } = kernelLimits(limits);
  return {
    Image: image,
    Entrypoint: supervisorCommand(NODE_PATH, { limits }),
    Cmd: [],
    User: `${USER_ID}:${USER_ID}`,
    Hostname: 'sandbox',
    WorkingDir: '/',
    Labels: { [STORE_LABEL]: store, [SANDBOX_LABEL]: newSandboxId() },
    // The supervisor's input closes when the worker dies, and that ends the container.
    OpenStdin: true,
    StdinOnce: true,
    // Volumes stay out of a committed image, and so out of layers.
    Volumes: { [SCRATCH]: {}, '/tmp': {}, '/var/tmp': {} },
    HostConfig: {
      Init: true,
      NetworkMode: 'none',
      ExtraHosts: ['sandbox:127.0.0.1'],
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      Memory: memoryBytes,
      MemorySwap: memoryBytes,
      PidsLimit: tasks,
      ShmSize: 2 ** 30,
      // The engine would otherwise write the whole channel to its disk.
      LogConfig: { Type: 'none', Config: {} },
    },
  };
}

/** The engine may not see the worker's files, so the supervisor travels as an archive. */
function guestArchive(): Readable {
  const archive = pack();
  for (const name of [CHECKOUT, HOME, SCRATCH]) {
    archive.entry({ name: name.slice(1), type: 'directory', mode: 0o755, uid: USER_ID, gid: USER_ID });
  }
  for (const [name, content] of Object.entries(accountFiles())) archive.entry({ name: name.slice(1) }, content);
  const guest = path.join(SANDBOX_FOLDER, 'guest');
  for (const name of readdirSync(guest)) {
    archive.entry({ name: `${GUEST_FOLDER.slice(1)}/${name}` }, readFileSync(path.join(guest, name)));
  }
  archive.finalize();
  return Readable.from(archive, { objectMode: false });
}
