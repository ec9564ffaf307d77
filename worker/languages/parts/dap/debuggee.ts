import { setTimeout as sleep } from 'node:timers/promises';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type {
  Breakpoint,
  Connection,
  Debuggee,
  ExceptionStops,
  Frame,
  Motion,
  StopEvent,
  Thread,
  Variable,
} from '../debugger.ts';
import { absolute, locate } from '../source-paths.ts';
import { DapClient } from './client.ts';

const MOST_FRAMES = 200;
const MOST_MEMBERS = 20;
const EXPANDED_LEVELS = 2;
const FRAME_REMARK = / \(Current frame\)$/;
const COMMANDS: Record<Motion, string> = { continue: 'continue', next: 'next', step: 'stepIn', out: 'stepOut' };
const REASONS: Record<string, StopEvent['reason']> = { breakpoint: 'breakpoint', step: 'step', pause: 'pause' };

/** What the protocol leaves to each adapter. */
export interface Dialect {
  /** Sends `launch` or `attach`. */
  begin(client: DapClient, connection: Connection, exceptions: ExceptionStops): Promise<unknown>;
  stopOnExceptions(client: DapClient, exceptions: ExceptionStops): Promise<unknown>;
  describeException(client: DapClient, stop: Dap.StoppedEvent['body']): Promise<string>;
  /** Descriptions of exceptions that are no failure. */
  ignoredException?: RegExp;
  /** Set where a pause takes effect only once a thread runs. After this long, all are taken to be blocked. */
  blockedAfterMs?: number;
  /** Values whose text hides their members. */
  opaqueValue: RegExp;
  isHidden(variable: Variable): boolean;
  evaluationContext: string;
  /** Whether the adapter has the last word on a breakpoint that it cannot place. */
  isRefusal(message: string): boolean;
}

export class DapDebuggee implements Debuggee {
  readonly mergesStops = true;
  readonly #connection: Connection;
  readonly #dialect: Dialect;
  readonly #client: DapClient;
  #filesWithBreakpoints: string[] = [];
  #stopCount = 0;
  #isBlocked = false;

  constructor(connection: Connection, dialect: Dialect) {
    this.#connection = connection;
    this.#dialect = dialect;
    this.#client = new DapClient(connection.socket, ({ event, body }) => {
      if (event === 'stopped') this.#reportStop(body).catch(() => {});
      if (event === 'terminated') this.#client.request('disconnect').catch(() => {});
      if (event === 'output' && body.category === 'important') connection.onNotice(body.output);
    });
  }

  async start(breakpoints: readonly Breakpoint[], exceptions: ExceptionStops): Promise<void> {
    const client = { adapterID: 'agent-fix', pathFormat: 'path', linesStartAt1: true, columnsStartAt1: true };
    await this.#client.request('initialize', client);
    await this.#dialect.begin(this.#client, this.#connection, exceptions);
    await this.setBreakpoints(breakpoints);
    await this.#dialect.stopOnExceptions(this.#client, exceptions);
    await this.#client.request('configurationDone');
  }

  async setBreakpoints(all: readonly Breakpoint[]): Promise<void> {
    const files = all.map(({ path }) => path);
    for (const file of new Set([...this.#filesWithBreakpoints, ...files])) {
      const wanted = all.filter(({ path }) => path === file).map(({ line, condition }) => ({ line, condition }));
      const { breakpoints } = await this.#client.request<Dap.SetBreakpointsResponse>('setBreakpoints', {
        source: { path: absolute(file) },
        breakpoints: wanted,
      });
      for (const [index, { verified, message = '' }] of breakpoints.entries()) {
        if (verified || !this.#dialect.isRefusal(message)) continue;
        this.#connection.onNotice(`The breakpoint at ${file}:${wanted[index]?.line} was refused: ${message}`);
      }
    }
    this.#filesWithBreakpoints = files;
  }

  async resume(motion: Motion, threadId: number): Promise<void> {
    const resumed = this.#client.request(this.#isBlocked ? 'continue' : COMMANDS[motion], { threadId });
    // The answer comes when a thread resumes, which a blocked one may never do.
    if (this.#isBlocked) resumed.catch(() => {});
    else await resumed;
  }

  async pause(): Promise<void> {
    const stopCount = this.#stopCount;
    const thread = (await this.threads())[0]?.id ?? 1;
    await this.#client.request('pause', { threadId: thread });
    if (this.#dialect.blockedAfterMs === undefined) return;
    await sleep(this.#dialect.blockedAfterMs);
    if (this.#stopCount !== stopCount) return;
    this.#isBlocked = true;
    this.#connection.onStop({ reason: 'pause', thread });
  }

  async threads(): Promise<Thread[]> {
    return (await this.#client.request<Dap.ThreadsResponse>('threads')).threads;
  }

  async frames(thread: number): Promise<Frame[]> {
    const { stackFrames } = await this.#client.request<Dap.StackTraceResponse>('stackTrace', {
      threadId: thread,
      levels: MOST_FRAMES,
    });
    return stackFrames.map(({ id, name, line, source }) => ({
      thread,
      id,
      name: name.replace(FRAME_REMARK, ''),
      line,
      ...locate(source?.path ?? ''),
    }));
  }

  async locals(frame: Frame): Promise<Variable[]> {
    const { scopes } = await this.#client.request<Dap.ScopesResponse>('scopes', { frameId: frame.id });
    return scopes[0] ? this.#members(scopes[0].variablesReference, EXPANDED_LEVELS, 2 * MOST_MEMBERS) : [];
  }

  async evaluate(frame: Frame, expression: string): Promise<string> {
    const { result, variablesReference } = await this.#client.request<Dap.EvaluateResponse>('evaluate', {
      expression,
      frameId: frame.id,
      context: this.#dialect.evaluationContext,
    });
    return this.#expand(result, variablesReference, EXPANDED_LEVELS);
  }

  async #members(variablesReference: number, levels: number, most: number): Promise<Variable[]> {
    const { variables } = await this.#client.request<Dap.VariablesResponse>('variables', { variablesReference });
    const shown = variables.filter((variable) => !this.#dialect.isHidden(variable)).slice(0, most);
    return Promise.all(
      shown.map(async (each) => ({
        name: each.name,
        value: await this.#expand(each.value, each.variablesReference, levels),
      })),
    );
  }

  async #expand(value: string, reference: number, levels: number): Promise<string> {
    if (levels === 0 || reference === 0 || !this.#dialect.opaqueValue.test(value)) return value;
    const members = await this.#members(reference, levels - 1, MOST_MEMBERS);
    if (value.startsWith('[')) return `[${members.map((member) => member.value).join(', ')}]`;
    const type = /^<(?:[\w.]+\.)?(\w+) /.exec(value)?.[1] ?? '';
    return `${type}{${members.map((member) => `${member.name}: ${member.value}`).join(', ')}}`;
  }

  async #reportStop(body: Dap.StoppedEvent['body']): Promise<void> {
    this.#stopCount += 1;
    this.#isBlocked = false;
    const reason = REASONS[body.reason] ?? 'exception';
    const description =
      reason === 'exception'
        ? await this.#dialect.describeException(this.#client, body).catch(() => body.text)
        : undefined;
    const thread = body.threadId ?? 1;
    if (description && this.#dialect.ignoredException?.test(description)) await this.resume('continue', thread);
    else this.#connection.onStop({ reason, thread, description });
  }
}
