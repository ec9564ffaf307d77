// A job is one command or long-lived process with all that it starts.
import { spawn } from 'node:child_process';
import { closeSync, statSync, writeSync } from 'node:fs';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { createFile } from './files.mjs';
import { forward, PipeSupply } from './pipes.mjs';
import { killMarked, LAUNCHER, listProcesses, marked, markFor, signal } from './processes.mjs';
import { openProxyPort } from './relay.mjs';
import { watchLimits } from './watchdog.mjs';

/** How long a finished command's pipes may stay open in the hands of another job. */
const DRAIN_MS = 2000;
const SETTLE_MS = 200;
const NOT_STARTED = 127;

export class Jobs {
  #byMark = new Map();
  #pipes = new PipeSupply();
  #channel;
  #settings;

  constructor(channel, settings) {
    this.#channel = channel;
    this.#settings = settings;
    watchLimits(settings.limits, (mark, reason) => this.#stop(mark, reason));
  }

  /** `control` carries notes and standard input. It stays open for as long as the job may have processes. */
  async start(control, request) {
    const outputs = request.outputs.map((id) => this.#channel.stream(id).resume());
    const mark = markFor(control.id, Boolean(request.proxy));
    const job = { killedBy: null, pid: null };
    const log = request.outputFile ? createFile(request.outputFile) : null;
    this.#byMark.set(mark, job);
    control.on('close', () => this.#release(mark));
    control.on('note', (note) => this.#signal(mark, note.signal));

    const proxy = request.proxy ? await openProxyPort(this.#channel, control.id, mark) : null;
    const pipes = outputs.map(() => this.#pipes.take());
    const relays = pipes.map(({ reader }, index) => forward(reader, outputs[index], log));
    const drained = Promise.all(relays.map(({ closed }) => closed));
    const timer = request.timeoutMs && setTimeout(() => this.#stop(mark, 'time'), request.timeoutMs);

    const exitCode = await this.#execute({ control, request, mark, job, pipes, port: proxy?.address().port });
    clearTimeout(timer);
    proxy?.close();
    if (request.lasting) return control.note({ exitCode, killedBy: job.killedBy });

    // Helpers such as `tee` get a moment to finish.
    if (request.leaveRunning) await Promise.race([drained, sleep(SETTLE_MS)]);
    const leftRunning = request.leaveRunning && !job.killedBy && listProcesses().some((other) => other.mark === mark);
    if (!leftRunning) {
      this.#release(mark);
      await Promise.race([drained, sleep(DRAIN_MS)]);
    }
    for (const relay of relays) relay.finish();
    if (log !== null) closeSync(log);
    control.note({ exitCode, killedBy: job.killedBy, leftRunning });
  }

  #execute({ control, request, mark, job, pipes, port }) {
    const { argv, cwd, hasInput } = request;
    const writers = pipes.map(({ writer }) => writer);
    try {
      if (control.destroyed) throw new Error('The command was cancelled.');
      if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${cwd}: No such directory`);
      const child = spawn(LAUNCHER, marked(mark, argv, this.#settings), {
        cwd,
        env: { ...request.env, ...withPort(request.proxy, port) },
        detached: true,
        stdio: [hasInput ? 'pipe' : 'ignore', ...writers],
      });
      job.pid = child.pid;
      if (request.lasting && child.pid) control.note({ pid: child.pid });
      // Input that the process no longer reads is dropped.
      if (child.stdin) control.pipe(child.stdin).on('error', () => control.resume());
      return new Promise((resolve) => {
        child.on('error', () => resolve(NOT_STARTED));
        child.on('exit', (code, name) => resolve(code ?? 128 + (constants.signals[name] ?? 0)));
      });
    } catch (error) {
      writeSync(writers[1], `${error.message.slice(0, 1000)}\n`);
      return NOT_STARTED;
    } finally {
      for (const writer of writers) closeSync(writer);
    }
  }

  #signal(mark, name) {
    const pid = this.#byMark.get(mark)?.pid;
    if (name === 'SIGKILL') this.#stop(mark, null);
    else if (pid) signal(-pid, name);
  }

  #stop(mark, reason) {
    const job = this.#byMark.get(mark);
    if (job) job.killedBy ??= reason;
    // A process that has only just been started does not carry its mark yet.
    if (job?.pid) signal(-job.pid, 'SIGKILL');
    killMarked((other) => other === mark || !this.#byMark.has(other));
  }

  #release(mark) {
    if (!this.#byMark.has(mark)) return;
    this.#stop(mark, null);
    this.#byMark.delete(mark);
  }
}

/** The worker writes the proxy's variables before the port is known. */
function withPort(variables, port) {
  const entries = Object.entries(variables ?? {});
  return Object.fromEntries(entries.map(([name, value]) => [name, value.replaceAll('{proxy-port}', port)]));
}
