import { once } from 'node:events';
import path from 'node:path';
import { type Duplex, PassThrough, Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { z } from 'zod';
import { Channel, type Stream } from '#channel';
import { BoundedOutput } from './bounded-output.ts';
import { hasCode } from './errors.ts';
import { NODE_PATH } from './guest-setup.ts';
import { type Job, type JobRequest, startJob } from './job.ts';
import { checkLayerName } from './layers.ts';
import type { Grant, Machine } from './machine.ts';
import type { PackageStore } from './packages.ts';
import type {
  Command,
  CommandResult,
  NetworkAccess,
  PackageRequest,
  PackageVersion,
  ProcessSpec,
  ProvidedPackages,
  Sandbox,
  SandboxProcess,
} from './sandbox.ts';
import { CHECKOUT } from './sandbox.ts';

const DEFAULT_OUTPUT_BYTES = 2 ** 20;
const DEFAULT_FILE_BYTES = 256 * 2 ** 20;
/** How long the supervisor may fail to answer before the sandbox is given up. */
const PATIENCE_MS = 30_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1 - PATIENCE_MS;
const KILLED = 137;

const ProxyRequest = z.object({ job: z.number(), lineage: z.array(z.string().max(200)).max(100) });

export type GrantNetwork = (access: NetworkAccess, env: Readonly<Record<string, string>>) => Grant;

/** A sandbox of either driver, operated through the supervisor that runs inside it. */
export class SupervisedSandbox implements Sandbox {
  readonly env: Readonly<Record<string, string>>;
  readonly nodePath = NODE_PATH;
  readonly #packages: PackageStore;
  readonly #machine: Machine;
  readonly #channel: Channel;
  readonly #grantNetwork: GrantNetwork;
  readonly #grants = new Map<number, Grant>();
  readonly #secrets = new Set<string>();
  #networkFiles?: Promise<unknown>;
  #ending?: Promise<void>;

  /** Resolves once the supervisor answers. */
  static async attach(machine: Machine, packages: PackageStore, grantNetwork: GrantNetwork): Promise<Sandbox> {
    const sandbox = new SupervisedSandbox(machine, packages, grantNetwork);
    try {
      await sandbox.#ask({ operation: 'ping' });
      return sandbox;
    } catch (error) {
      await sandbox.close();
      throw error;
    }
  }

  private constructor(machine: Machine, packages: PackageStore, grantNetwork: GrantNetwork) {
    this.env = machine.env;
    this.#packages = packages;
    this.#machine = machine;
    this.#grantNetwork = grantNetwork;
    this.#channel = new Channel({
      input: machine.stdout,
      output: machine.stdin,
      side: 'worker',
      onStream: (stream, request) => this.#serveProxy(stream, request),
      onFault: (error) => this.#giveUp(`its supervisor broke the protocol (${error.message})`),
    });
    const complaints = new BoundedOutput(2000);
    machine.stdin.on('error', () => {});
    machine.stderr.on('data', (chunk) => complaints.push(chunk));
    machine.stderr.on('close', () => this.#giveUp(complaints.toString().trim() || 'its supervisor was killed'));
  }

  async run(command: Command): Promise<CommandResult> {
    const { signal, stdin, outputFile, maxOutputBytes = DEFAULT_OUTPUT_BYTES } = command;
    signal?.throwIfAborted();
    const startedAt = performance.now();
    const timeoutMs = Math.min(Math.max(command.timeoutMs, 1), LONGEST_TIMER_MS);
    const { job, closeNetwork } = await this.#start(command, {
      lasting: false,
      leaveRunning: command.leaveRunning,
      hasInput: stdin !== undefined,
      timeoutMs,
      outputFile: outputFile && inSandbox(outputFile),
    });
    const stdout = new BoundedOutput(maxOutputBytes);
    const output = new BoundedOutput(maxOutputBytes);
    job.stdout.on('data', (chunk) => stdout.push(chunk));
    for (const stream of [job.stdout, job.stderr]) stream.on('data', (chunk) => output.push(chunk));
    if (stdin !== undefined) job.control.end(stdin);

    const kill = (): void => job.control.note({ signal: 'SIGKILL' });
    signal?.addEventListener('abort', kill);
    if (signal?.aborted) kill();
    const backstop = this.#expectAnswerWithin(timeoutMs + PATIENCE_MS);
    let leftRunning = false;
    try {
      const [ending] = await Promise.all([job.ended, finished(job.stdout), finished(job.stderr)]);
      leftRunning = Boolean(command.leaveRunning && ending.leftRunning);
      return {
        ...ending,
        stdout: this.#conceal(stdout.toString()),
        output: this.#conceal(output.toString()),
        truncated: output.truncated,
        durationMs: Math.round(performance.now() - startedAt),
        network: closeNetwork(),
      };
    } finally {
      clearTimeout(backstop);
      signal?.removeEventListener('abort', kill);
      if (!leftRunning) job.control.destroy();
      closeNetwork();
      signal?.throwIfAborted();
    }
  }

  async spawn(spec: ProcessSpec): Promise<SandboxProcess> {
    const { job, closeNetwork } = await this.#start(spec, { lasting: true, hasInput: true });
    const exited = job.ended.then(({ exitCode }) => exitCode).catch(() => KILLED);
    void exited.then(closeNetwork);
    const [stdout, stderr] = [endingQuietly(job.stdout), endingQuietly(job.stderr)];
    const pid = await job.pid;
    if (pid === null) {
      await job.ended;
      job.control.destroy();
      throw new Error(`Cannot start ${spec.argv[0]}: ${Buffer.concat(await stderr.toArray())}`.trim());
    }
    // A stream of its own, so that destroying it does not kill the process.
    const stdin = new Writable({
      write: (chunk, _encoding, done) => void job.control.write(chunk, () => done()),
      final: (done) => void job.control.end(() => done()),
    });
    return { pid, stdin, stdout, stderr, exited, kill: (signal = 'SIGKILL') => job.control.note({ signal }) };
  }

  async connect(port: number): Promise<Duplex> {
    const stream = this.#channel.open({ operation: 'connect', port });
    await once(stream, 'note');
    stream.allowHalfOpen = false;
    return stream;
  }

  async readFile(file: string, maxBytes = DEFAULT_FILE_BYTES): Promise<Buffer | null> {
    const stream = this.#channel.open({ operation: 'read', file: inSandbox(file) }).end();
    const backstop = this.#expectAnswerWithin(PATIENCE_MS);
    const chunks: Buffer[] = [];
    let size = 0;
    try {
      for await (const chunk of stream) {
        backstop.refresh();
        size += chunk.length;
        if (size > maxBytes) throw new Error(`${file} is larger than ${maxBytes} bytes.`);
        chunks.push(chunk);
      }
      return Buffer.concat(chunks);
    } catch (error) {
      if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null;
      throw error;
    } finally {
      clearTimeout(backstop);
    }
  }

  async writeFile(file: string, content: string | Uint8Array | Readable): Promise<void> {
    const stream = this.#channel.open({ operation: 'write', file: inSandbox(file) });
    const source = content instanceof Readable ? content : Readable.from([Buffer.from(content)]);
    const backstop = this.#expectAnswerWithin(10 * PATIENCE_MS);
    source.on('error', (error) => stream.destroy(error)).pipe(stream);
    source.on('data', () => backstop.refresh());
    try {
      await finished(stream.resume());
    } finally {
      clearTimeout(backstop);
      source.destroy();
    }
  }

  provide(request: PackageRequest): Promise<ProvidedPackages> {
    return this.#packages.provide(this, request);
  }

  packageVersions(name: string, signal?: AbortSignal): Promise<PackageVersion[]> {
    return this.#packages.versions(this, name, signal);
  }

  async saveAs(layer: string): Promise<void> {
    checkLayerName(layer);
    const secrets = [...this.#secrets];
    await this.#ask({ operation: 'erase', secrets }, 20 * PATIENCE_MS);
    this.#channel.close(new Error('The sandbox is closed.'));
    this.#ending = this.#machine.save(layer).finally(() => this.#machine.remove());
    await this.#ending;
  }

  async close(): Promise<void> {
    // Whoever began the ending has been told if it failed.
    if (this.#ending) return this.#ending.catch(() => {});
    this.#channel.close(new Error('The sandbox is closed.'));
    this.#ending = this.#machine.remove();
    await this.#ending;
  }

  async #start(
    spec: ProcessSpec,
    manner: Omit<JobRequest, 'argv' | 'cwd' | 'env' | 'proxy'>,
  ): Promise<{ job: Job; closeNetwork: Grant['close'] }> {
    const env = { ...this.env, ...spec.env };
    const grant = spec.network && this.#grantNetwork(spec.network, env);
    if (grant) {
      for (const secret of grant.secrets) this.#secrets.add(secret);
      this.#networkFiles ??= Promise.all(Object.entries(grant.files).map((entry) => this.writeFile(...entry)));
      await this.#networkFiles;
    }
    const cwd = inSandbox(spec.cwd ?? '.');
    const job = startJob(this.#channel, { ...manner, argv: spec.argv, cwd, env, proxy: grant?.env });
    if (grant) this.#grants.set(job.control.id, grant);
    const closeNetwork: Grant['close'] = () => {
      this.#grants.delete(job.control.id);
      return grant?.close() ?? { reached: [], refused: [] };
    };
    return { job, closeNetwork };
  }

  #serveProxy(stream: Stream, request: unknown): void {
    const { job, lineage } = ProxyRequest.parse(request);
    const grant = this.#grants.get(job);
    if (grant) grant.serve(stream, lineage);
    else stream.destroy();
  }

  async #ask(request: object, patienceMs = 4 * PATIENCE_MS): Promise<void> {
    const stream = this.#channel.open(request).end();
    const backstop = this.#expectAnswerWithin(patienceMs);
    await finished(stream.resume()).finally(() => clearTimeout(backstop));
  }

  #conceal(text: string): string {
    return [...this.#secrets].reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
  }

  #expectAnswerWithin(ms: number): NodeJS.Timeout {
    return setTimeout(() => this.#giveUp('its supervisor stopped answering'), ms);
  }

  #giveUp(reason: string): void {
    this.#channel.close(new Error(`The sandbox ended: ${reason}`));
    // What cannot be removed now is left to `removeOrphans`.
    this.close().catch(() => {});
  }
}

function inSandbox(file: string): string {
  return path.posix.resolve(CHECKOUT, file);
}

/** The output of a process simply ends when its sandbox does. */
function endingQuietly(source: Readable): Readable {
  const output = new PassThrough();
  source.on('close', () => output.end()).pipe(output);
  return output.on('close', () => source.resume());
}
