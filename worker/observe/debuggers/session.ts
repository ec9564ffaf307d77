import { basename } from 'node:path/posix';
import { messageOf } from '../../../src/domain/errors.ts';
import { oneLine } from '../../../src/domain/text.ts';
import type {
  Announcement,
  Breakpoint,
  Debuggee,
  Debugger,
  ExceptionStops,
  Frame,
  Motion,
  StopEvent,
} from '../../languages/parts/debugger.ts';
import { type LaunchOptions, launch, type Program } from './launch.ts';
import { chooseDebugger } from './registry.ts';

const PAUSE_TIMEOUT_MS = 8000;
const MOST_THREADS = 30;
const MOST_HIDDEN_STEPS = 200;

export interface SessionOptions extends LaunchOptions {
  breakpoints?: readonly Breakpoint[];
  /** The default is `failing`. */
  exceptions?: ExceptionStops;
}

/** A stopped process. `debuggee.locals` and `debuggee.evaluate` read its frames until it is resumed. */
export interface Stop extends StopEvent {
  kind: 'stopped';
  debuggee: Debuggee;
  /** The process's id and command line. */
  process: string;
  /** Of the thread that stopped, innermost first. */
  frames: Frame[];
}

export type Outcome = Stop | { kind: 'exited'; exitCode: number } | { kind: 'running' };

export interface Stack {
  stop: Stop;
  thread: string;
  frames: Frame[];
}

/**
 * One run of a command, with a debugger on each of its processes.
 *
 *     const session = await DebugSession.start({ workspace, step, timeoutMs });
 *     const outcome = await session.wait(timeoutMs);
 *     if (outcome.kind === 'stopped') await outcome.debuggee.locals(outcome.frames.find((frame) => frame.inProject));
 *     if (outcome.kind === 'running') await session.stacks();
 *     await session.close();
 *
 * A test may provoke an exception on purpose, so the first stop need not be the failure: `move` goes on to the next.
 */
export class DebugSession {
  readonly debugger: Debugger;
  readonly #options: SessionOptions;
  readonly #live = new Set<Debuggee>();
  /** In order of arrival. */
  readonly #stops = new Map<Debuggee, Stop>();
  readonly #notices = new Set<string>();
  #breakpoints: readonly Breakpoint[];
  #program: Program | undefined;
  #ending: { exitCode: number } | { error: unknown } | undefined;
  #everAttached = false;
  #onChange = (): void => {};

  private constructor(chosen: Debugger, options: SessionOptions) {
    this.debugger = chosen;
    this.#options = options;
    this.#breakpoints = options.breakpoints ?? [];
  }

  /** Builds the project and starts the command. Rejects with `CannotDebug`. */
  static async start(options: SessionOptions): Promise<DebugSession> {
    const chosen = await chooseDebugger(options.workspace.environment, options.step, options.breakpoints ?? []);
    const session = new DebugSession(chosen, options);
    session.#program = await launch(chosen, options, (announcement) => void session.#attach(announcement));
    session.#program.exited.then(
      (exitCode) => session.#end({ exitCode }),
      (error) => session.#end({ error }),
    );
    return session;
  }

  /** False while a command such as `go test` is still compiling. */
  get hasDebuggees(): boolean {
    return this.#live.size > 0;
  }

  /** Waits until a process is stopped or the command has ended. `running` means that the time ran out first. */
  async wait(timeoutMs: number): Promise<Outcome> {
    await this.#until(() => this.#stops.size > 0, timeoutMs);
    if (this.#ending && 'error' in this.#ending) throw this.#ending.error;
    if (this.#ending) return { kind: 'exited', ...this.#ending };
    return [...this.#stops.values()][0] ?? { kind: 'running' };
  }

  /** Resumes a stop and waits for the next. Steps pass through code that is not the project's. */
  async move(from: Stop, motion: Motion, timeoutMs: number): Promise<Outcome> {
    const others = [...this.#stops.values()].filter((stop) => stop !== from && stop.reason === 'pause');
    await Promise.all(others.map((stop) => this.#resume(stop, 'continue')));
    const deadline = Date.now() + timeoutMs;
    let [stop, next] = [from, motion];
    for (let steps = 0; ; steps++) {
      await this.#resume(stop, next);
      if (next !== 'continue') await this.#until(() => this.#hasSettled(from.debuggee), deadline - Date.now());
      const outcome = this.#stops.get(from.debuggee) ?? (await this.wait(deadline - Date.now()));
      if (outcome.kind !== 'stopped' || outcome.reason !== 'step' || steps === MOST_HIDDEN_STEPS) return outcome;
      const onward = onwardMotion(from, outcome, motion);
      if (!onward) return outcome;
      [stop, next] = [outcome, onward];
    }
  }

  /** Stops every process that can be stopped. Those that are in the project's code come first. */
  async pause(): Promise<Stop[]> {
    const running = [...this.#live].filter((debuggee) => !this.#stops.has(debuggee));
    for (const debuggee of running) debuggee.pause().catch(() => {});
    await this.#until(() => running.every((debuggee) => this.#hasSettled(debuggee)), PAUSE_TIMEOUT_MS);
    return projectFirst([...this.#stops.values()].reverse());
  }

  /** Pauses the program and reads the stack of each thread of each process, those in the project's code first. */
  async stacks(): Promise<Stack[]> {
    const stacks: Stack[] = [];
    for (const stop of await this.pause()) {
      const threads = await stop.debuggee.threads().catch(() => []);
      const read = threads.slice(0, MOST_THREADS).map(async ({ id, name }) => {
        const frames = id === stop.thread ? stop.frames : await stop.debuggee.frames(id).catch(() => []);
        return { stop, thread: name, frames };
      });
      stacks.push(...(await Promise.all(read)));
    }
    return projectFirst(stacks);
  }

  async setBreakpoints(breakpoints: readonly Breakpoint[]): Promise<void> {
    this.#breakpoints = breakpoints;
    const own = this.#ownBreakpoints();
    await Promise.all([...this.#live].map((debuggee) => this.#noting(debuggee, debuggee.setBreakpoints(own))));
  }

  /** What the program has printed since the last call. */
  async takeOutput(): Promise<string> {
    return (await this.#program?.takeOutput()) ?? '';
  }

  /** What went wrong since the last call: a refused breakpoint, or a process that could not be debugged. */
  takeNotices(): string[] {
    const notices = [...this.#notices];
    this.#notices.clear();
    return notices;
  }

  async close(): Promise<void> {
    await this.#program?.kill();
  }

  #ownBreakpoints(): Breakpoint[] {
    return this.#breakpoints.filter(({ path }) => this.debugger.sourceFiles.test(path));
  }

  #hasSettled(debuggee: Debuggee): boolean {
    return this.#stops.has(debuggee) || !this.#live.has(debuggee);
  }

  #until(isDone: () => boolean, timeoutMs: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.max(timeoutMs, 0));
      this.#onChange = (): void => {
        if (!this.#ending && !isDone()) return;
        clearTimeout(timer);
        resolve();
      };
      this.#onChange();
    });
  }

  /** A failure is news only while the process lives. */
  async #noting(debuggee: Debuggee, work: Promise<void>): Promise<void> {
    await work.catch((error) => this.#live.has(debuggee) && this.#notices.add(messageOf(error)));
  }

  async #resume({ debuggee, thread }: Stop, motion: Motion): Promise<void> {
    this.#stops.delete(debuggee);
    await this.#noting(debuggee, debuggee.resume(motion, thread));
  }

  #end(ending: { exitCode: number } | { error: unknown }): void {
    if (!this.#everAttached)
      this.#notices.add(`The command started no ${this.debugger.name} process that could be debugged.`);
    this.#ending = ending;
    this.#stops.clear();
    this.#live.clear();
    this.#onChange();
  }

  async #attach(announcement: Announcement): Promise<void> {
    const { sandbox } = this.#options.workspace;
    const [program = '', ...args] = announcement.argv;
    const process = oneLine(`process ${announcement.pid} (${[basename(program), ...args].join(' ')}`, 100).concat(')');
    try {
      if (!announcement.port) throw new Error(announcement.problem);
      const socket = (await sandbox.connect(announcement.port)).on('error', () => {});
      const debuggee: Debuggee = await this.debugger.attach({
        sandbox,
        socket,
        announcement,
        onStop: (event) => void this.#record(debuggee, process, event),
        onNotice: (text) => this.#notices.add(oneLine(text, 300)),
      });
      this.#everAttached = true;
      this.#live.add(debuggee);
      socket.once('end', () => socket.destroy());
      socket.once('close', () => {
        this.#live.delete(debuggee);
        this.#stops.delete(debuggee);
        this.#onChange();
      });
      await debuggee.start(this.#ownBreakpoints(), this.#options.exceptions ?? 'failing').catch((error) => {
        if (socket.destroyed) return;
        // Hanging up makes gdb and Delve exit, so the command does not wait for ever.
        socket.destroy();
        throw error;
      });
    } catch (error) {
      this.#notices.add(`Could not debug ${process}: ${oneLine(messageOf(error), 300)}`);
    }
  }

  async #record(debuggee: Debuggee, process: string, event: StopEvent): Promise<void> {
    const frames = await debuggee.frames(event.thread).catch(() => []);
    if (!this.#live.has(debuggee)) return;
    this.#stops.set(debuggee, { kind: 'stopped', ...event, debuggee, process, frames });
    this.#onChange();
  }
}

function isInProject({ frames }: { frames: readonly Frame[] }): boolean {
  return frames.some((frame) => frame.inProject);
}

function projectFirst<Item extends { frames: readonly Frame[] }>(items: readonly Item[]): Item[] {
  return [...items.filter(isInProject), ...items.filter((item) => !isInProject(item))];
}

/** How a step goes on when it has landed outside the project, or has not yet left its line. */
function onwardMotion(from: Stop, at: Stop, motion: Motion): Motion | undefined {
  const [start, top] = [from.frames[0], at.frames[0]];
  if (!top?.inProject) return isInProject(at) ? 'out' : 'continue';
  const unmoved = top.path === start?.path && top.line === start.line && at.frames.length === from.frames.length;
  return unmoved && motion !== 'out' ? motion : undefined;
}
