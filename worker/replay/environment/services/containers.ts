import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { NoSuchPackageError } from '../../../../sandbox/errors.ts';
import { HOME, type SandboxProcess } from '../../../../sandbox/sandbox.ts';
import { packageFile } from '../../../../src/domain/package-file.ts';
import type { Service } from '../../../../src/domain/plan.ts';
import { oneLine } from '../../../../src/domain/text.ts';
import { fromConda } from '../../../languages/parts/conda.ts';
import { NoSuchToolchain, type Provided, type Supplier } from '../../../languages/parts/toolchain.ts';
import { kindOf, SERVICE_KINDS, type ServiceKind, versionOf } from './service.ts';

const DATA = `${HOME}/.agent-fix/services`;
const STARTED_BY_STEPS = `${DATA}/started.json`;
const START_TIMEOUT_MS = 180_000;
const MOST_CONTAINERS = 12;
const LOG_CHARACTERS = 20_000;
const SERVERS = SERVICE_KINDS.map(({ server }) => server.title).join(', ');

const containerSchema = z.object({
  name: z.string(),
  image: z.string(),
  env: z.record(z.string(), z.string()),
  /** On the loopback. Left out, the server's usual one. */
  port: z.int().min(1).max(65_535).optional(),
  /** For the server. */
  args: z.array(z.string()),
  /** Files and folders that would be mounted in /docker-entrypoint-initdb.d. */
  initPaths: z.array(z.string()),
});
export type Container = z.infer<typeof containerSchema>;

export interface RunningContainer {
  readonly container: Container;
  readonly kind: ServiceKind;
  readonly port: number;
  /** Holds the server's and its clients' programs. */
  readonly bin: string;
  readonly process: SandboxProcess;
  log: string;
}

/** The message says why, in words for the job's log. */
export class CannotStart extends Error {
  override readonly name = 'CannotStart';
}

export interface ContainerOptions {
  supplier: Supplier;
  differ(sentence: string): void;
  onProgress?: (line: string) => void;
}

function dataFolder({ name, image }: Container): string {
  return `${DATA}/${createHash('sha256').update(`${name} ${image}`).digest('hex').slice(0, 12)}`;
}

/** The servers that stand for a job's containers in one sandbox. Their data is saved with its layer. */
export class Containers {
  readonly options: ContainerOptions;
  readonly #running = new Map<string, RunningContainer>();
  readonly #startedBySteps = new Map<string, Container>();

  constructor(options: ContainerOptions) {
    this.options = options;
  }

  get running(): RunningContainer[] {
    return [...this.#running.values()];
  }

  async startServices(services: readonly Service[], fresh: boolean): Promise<void> {
    if (fresh) for (const name of [...this.#running.keys()]) await this.remove(name);
    if (fresh) await this.#shell('rm -rf "$0"', DATA);
    const saved = await this.#readSaved();
    for (const container of saved) this.#startedBySteps.set(container.name, container);
    const planned = services
      .map(({ name, image, env, ports }) => ({ name, image, env, port: ports[0], args: [], initPaths: [] }))
      .filter((service) => !saved.some((other) => portOf(other) === portOf(service)));
    await Promise.all([...planned, ...saved].map((container) => this.#start(container).catch(ignoreCannotStart)));
  }

  /** For a step's `docker` command. It replaces whatever has its name or its port. Rejects with `CannotStart`. */
  async run(container: Container): Promise<void> {
    const rivals = this.running.filter(
      (one) => one.container.name === container.name || one.port === portOf(container),
    );
    for (const rival of rivals) await this.remove(rival.container.name);
    await this.#start(container);
    this.#startedBySteps.set(container.name, container);
    await this.#save();
  }

  async remove(name: string): Promise<void> {
    const running = this.#running.get(name);
    if (!running) return;
    this.#running.delete(name);
    running.process.kill();
    await running.process.exited;
    await this.#shell('rm -rf "$0"', dataFolder(running.container));
    if (this.#startedBySteps.delete(name)) await this.#save();
  }

  async #start(container: Container): Promise<void> {
    const { name, image } = container;
    try {
      const kind = kindOf(container);
      if (!kind) throw new CannotStart(`there are no containers here, only ${SERVERS}`);
      if (this.#running.size >= MOST_CONTAINERS) throw new CannotStart(`at most ${MOST_CONTAINERS} can run`);
      this.options.onProgress?.(`Starting the service ${name}`);
      const { home, version, substitution } = await this.#provide(kind, image);
      const { port } = await this.#spawn(kind, container, `${home}/bin`);
      const instead = container.env.IS_SYSTEM ? "the image's own" : `the container ${image}`;
      this.options.differ(
        `The service ${name} is ${kind.server.title} ${version} on localhost:${port}, not ${instead}.`,
      );
      if (substitution) this.options.differ(substitution);
    } catch (error) {
      if (![CannotStart, NoSuchToolchain, NoSuchPackageError].some((kind) => error instanceof kind)) throw error;
      const sentence = oneLine(`The service ${name} (${image}) was not started: ${(error as Error).message}`, 500);
      this.options.differ(sentence.replace(/\.?$/, '.'));
      throw new CannotStart(sentence);
    }
  }

  #provide({ server, relatives, extensions = [] }: ServiceKind, image: string): Promise<Provided> {
    const wanted = relatives?.test(image) ? '8' : versionOf(image);
    return fromConda(
      this.options.supplier,
      server,
      wanted,
      extensions.filter((name) => image.includes(name)),
    );
  }

  async #spawn(kind: ServiceKind, container: Container, bin: string): Promise<RunningContainer> {
    const { sandbox, signal } = this.options.supplier;
    const port = container.port ?? kind.port;
    const scripts = ['start.sh', `${kind.name}.sh`].map((file) =>
      readFile(packageFile(`worker/replay/environment/services/guest/${file}`), 'utf8'),
    );
    const ready = `/tmp/.service-ready-${crypto.randomUUID()}`;
    const own = {
      NAME: container.name,
      PORT: `${port}`,
      DATA: dataFolder(container),
      READY: ready,
      NODE: sandbox.nodePath,
    };
    const process = await sandbox.spawn({
      argv: ['bash', '-c', (await Promise.all(scripts)).join('\n'), kind.name, ...container.args],
      cwd: HOME,
      env: { ...container.env, ...own, INIT_PATHS: container.initPaths.join('\n'), PATH: `${bin}:${sandbox.env.PATH}` },
    });
    const running = { container, kind, port, bin, process, log: '' };
    for (const stream of [process.stdout, process.stderr]) {
      stream.on('data', (chunk) => {
        running.log = `${running.log}${chunk}`.slice(-LOG_CHARACTERS);
      });
    }
    const wait = `until [ -e ${ready} ]; do kill -0 ${process.pid} || exit 1; sleep 0.02; done`;
    const answer = await sandbox.run({ argv: ['sh', '-c', wait], cwd: '/', timeoutMs: START_TIMEOUT_MS, signal });
    if (answer.exitCode !== 0) {
      process.kill();
      throw new CannotStart(running.log.slice(-300).trim() || 'it did not answer');
    }
    this.#running.set(container.name, running);
    return running;
  }

  async #shell(script: string, argument: string): Promise<void> {
    await this.options.supplier.sandbox.run({
      argv: ['sh', '-c', script, argument],
      cwd: '/',
      timeoutMs: START_TIMEOUT_MS,
    });
  }

  #save(): Promise<void> {
    return this.options.supplier.sandbox.writeFile(
      STARTED_BY_STEPS,
      JSON.stringify([...this.#startedBySteps.values()]),
    );
  }

  /** The job could have written this file. */
  async #readSaved(): Promise<Container[]> {
    try {
      const text = await this.options.supplier.sandbox.readFile(STARTED_BY_STEPS, 2 ** 20);
      return z
        .array(containerSchema)
        .max(MOST_CONTAINERS)
        .parse(JSON.parse(`${text ?? '[]'}`));
    } catch {
      return [];
    }
  }
}

function portOf(container: Container): number | undefined {
  return container.port ?? kindOf(container)?.port;
}

/** It has been recorded as a difference. */
export function ignoreCannotStart(error: unknown): void {
  if (!(error instanceof CannotStart)) throw error;
}
