import type { Duplex } from 'node:stream';
import { z } from 'zod';
import type { CommandResult, Sandbox } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';

/** What a process says when it is ready for its debugger. */
export const announcementSchema = z.object({
  pid: z.int(),
  /** Where its debugger listens. Left out when `problem` kept it from listening. */
  port: z.int().min(1).max(65_535).optional(),
  problem: z.string().optional(),
  argv: z.array(z.string()),
  cwd: z.string().optional(),
  /** The path of the inspector's WebSocket. */
  endpoint: z.string().optional(),
});
export type Announcement = z.infer<typeof announcementSchema>;

export interface Breakpoint {
  /** Relative to the checkout. */
  path: string;
  line: number;
  condition?: string;
}

/**
 * `failing` stops at a failed assertion, a crash, a panic, or an exception that the project's code does not handle,
 * even though a test runner would. `all` also stops at those that the project handles.
 */
export type ExceptionStops = 'failing' | 'all' | 'none';

export type Motion = 'continue' | 'next' | 'step' | 'out';

export interface Thread {
  id: number;
  name: string;
}

export interface Frame {
  thread: number;
  /** Means something only to its debuggee, and only until that resumes. */
  id: number;
  name: string;
  /** Relative inside the checkout, absolute outside it, and empty where there is no source. */
  path: string;
  line: number;
  /** The project's own code, as opposed to a dependency's or the runtime's. */
  inProject: boolean;
}

export interface Variable {
  name: string;
  /** Objects are expanded a level or two. */
  value: string;
}

export interface StopEvent {
  reason: 'breakpoint' | 'exception' | 'step' | 'pause';
  thread: number;
  /** The exception or signal. */
  description?: string;
}

/** One process under a debugger, or one worker thread of Node's. It can be read only while it is stopped. */
export interface Debuggee {
  /** Threads that reach a breakpoint together make one stop, which names only one of them. */
  readonly mergesStops?: boolean;
  /** Replaces all breakpoints. */
  setBreakpoints(breakpoints: readonly Breakpoint[]): Promise<void>;
  /** Lets the process, which has waited so far, run. */
  start(breakpoints: readonly Breakpoint[], exceptions: ExceptionStops): Promise<void>;
  resume(motion: Motion, thread: number): Promise<void>;
  /** Asks for a stop, which arrives like any other. */
  pause(): Promise<void>;
  threads(): Promise<Thread[]>;
  /** Innermost first. */
  frames(thread: number): Promise<Frame[]>;
  locals(frame: Frame): Promise<Variable[]>;
  /** Rejects with the debugger's own words when the expression is wrong. */
  evaluate(frame: Frame, expression: string): Promise<string>;
}

/** A line to a process that has announced itself, and the session's ears on it. */
export interface Connection {
  sandbox: Sandbox;
  socket: Duplex;
  announcement: Announcement;
  onStop(event: StopEvent): void;
  /** Something that the user should know, such as a breakpoint that was refused. */
  onNotice(text: string): void;
}

export interface Preparation {
  workspace: {
    readonly sandbox: Sandbox;
    readonly env: Readonly<Record<string, string>>;
    runStep(step: Step, options: { timeoutMs: number; registries?: boolean }): Promise<CommandResult>;
  };
  step: Step;
  timeoutMs: number;
}

/**
 * One debugger. The command runs unchanged, beneath its language's preload or `guest/debug.sh`. That hook
 * makes each process in the debugger's language listen on a port, announce it, and wait, however deep behind npm,
 * make or cargo it starts.
 */
export interface Debugger {
  /** The folder of the language whose guest files hook for it. */
  readonly name: string;
  readonly sourceFiles: RegExp;
  /** Commands that are sure to run its language. */
  readonly commands: RegExp;
  /** The hook is also sourced for build steps, with `AGENT_FIX_DEBUG_PIPE` unset. */
  readonly hooksBuilds?: boolean;
  /** Supplies what the hook needs, and returns any more steps to build with. Rejects with `CannotDebug`. */
  prepare?(preparation: Preparation): Promise<Step[]>;
  attach(connection: Connection): Promise<Debuggee>;
}

/** No debugger fits, it is missing, or the build failed. The message names the cause and the remedy. */
export class CannotDebug extends Error {
  override readonly name = 'CannotDebug';
}
