import { messageOf } from '../../../src/domain/errors.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { clip, oneLine } from '../../../src/domain/text.ts';
import type { ExceptionStops, Frame, Motion } from '../../languages/parts/debugger.ts';
import type { BreakpointTable } from '../../observe/debuggers/breakpoints.ts';
import { DebugSession, type Outcome, type Stack, type Stop } from '../../observe/debuggers/session.ts';
import type { Workspace } from '../../replay/environment/workspace.ts';
import {
  describeFrame,
  describeReason,
  describeSource,
  describeStack,
  describeThreads,
  describeVariables,
  ownFrames,
} from './debug-text.ts';

/** A program that runs for this long without a stop is paused, and can be continued. */
const PATIENCE_MS = 60_000;
const POLL_MS = 500;
const ROOM = { localsAtStop: 1600, locals: 6000, value: 2000, outputAtStop: 800, outputAtExit: 2500 };

interface Selection {
  stop: Stop;
  /** The frames that `up` and `down` move among. */
  frames: Frame[];
  index: number;
}

export interface Launch {
  step: Step;
  exceptions: ExceptionStops;
}

/** The running program as its user sees it: one selected frame, and text for every move. */
export class DebugConsole {
  readonly #workspace: Workspace;
  readonly #breakpoints: BreakpointTable;
  readonly #timeoutMs: number;
  #session: DebugSession | undefined;
  #selection: Selection | undefined;
  /** The files that the program started from. */
  #tree = '';

  constructor(workspace: Workspace, breakpoints: BreakpointTable, timeoutMs: number) {
    this.#workspace = workspace;
    this.#breakpoints = breakpoints;
    this.#timeoutMs = timeoutMs;
  }

  get isRunning(): boolean {
    return this.#session !== undefined;
  }

  get #patienceMs(): number {
    return Math.min(this.#timeoutMs, PATIENCE_MS);
  }

  async isStale(): Promise<boolean> {
    return this.isRunning && (await this.#workspace.snapshot()) !== this.#tree;
  }

  async run(launch: Launch): Promise<string> {
    await this.stop();
    const [workspace, breakpoints] = [this.#workspace, this.#breakpoints.all];
    this.#session = await DebugSession.start({ ...launch, workspace, breakpoints, timeoutMs: this.#timeoutMs });
    const deadline = Date.now() + this.#timeoutMs;
    // Time that the command spends compiling is no sign of a hang.
    while (!this.#session.hasDebuggees && Date.now() < deadline) {
      if ((await this.#session.wait(POLL_MS)).kind !== 'running') break;
    }
    return this.#show(await this.#session.wait(this.#session.hasDebuggees ? this.#patienceMs : 0), true);
  }

  async move(motion: Motion): Promise<string> {
    const session = this.#running();
    const stop = this.#selection?.stop;
    const outcome = await (stop ? session.move(stop, motion, this.#patienceMs) : session.wait(this.#patienceMs));
    return this.#show(outcome, motion === 'continue');
  }

  async moveFrame(by: 1 | -1): Promise<string> {
    const selection = this.#selected();
    if (!selection.frames[selection.index + by]) return `This is the ${by > 0 ? 'outermost' : 'innermost'} frame.`;
    selection.index += by;
    return this.#showFrame('In');
  }

  where(): string {
    const { stop, frames, index } = this.#selected();
    return `${stop.process}\n${describeStack(frames, 30, frames[index])}`;
  }

  async locals(room = ROOM.locals): Promise<string> {
    return describeVariables(await this.#selected().stop.debuggee.locals(this.#frame()), room);
  }

  async print(expression: string): Promise<string> {
    return this.#selected()
      .stop.debuggee.evaluate(this.#frame(), expression)
      .then(
        (value) => `${expression} = ${clip(value, ROOM.value)}`,
        (error) => `${expression}: ${oneLine(messageOf(error), 300)}`,
      );
  }

  /** Lists the threads of all processes, or selects one by its number in that list. */
  async threads(number?: number): Promise<string> {
    const stacks = await this.#running().stacks();
    if (number === undefined) return describeThreads(stacks);
    const stack = stacks[number - 1];
    if (!stack) throw new Error(`There is no thread ${number}: there are ${stacks.length}.`);
    this.#select(stack);
    return this.#showFrame('In');
  }

  async sendBreakpoints(): Promise<void> {
    await this.#session?.setBreakpoints(this.#breakpoints.all);
  }

  takeNotices(): string[] {
    return this.#session?.takeNotices() ?? [];
  }

  async stop(): Promise<void> {
    await this.#session?.close();
    this.#session = undefined;
    this.#selection = undefined;
  }

  #running(): DebugSession {
    if (!this.#session) throw new Error('No program is running: use run.');
    return this.#session;
  }

  #selected(): Selection {
    this.#running();
    if (!this.#selection) throw new Error('The program is not stopped: use continue to wait for it.');
    return this.#selection;
  }

  #frame(): Frame {
    const { frames, index } = this.#selected();
    if (!frames[index]) throw new Error('This thread has no frames: use threads.');
    return frames[index];
  }

  #select({ stop, frames }: Pick<Stack, 'stop' | 'frames'>): void {
    this.#selection = { stop, frames: ownFrames(frames), index: 0 };
  }

  async #showFrame(heading: string): Promise<string> {
    const { frames, index } = this.#selected();
    const frame = frames[index];
    if (!frame) return heading;
    const source = await describeSource(this.#workspace.sandbox, frame, this.#breakpoints.all);
    const locals = frame.inProject ? await this.locals(ROOM.localsAtStop).catch(messageOf) : '';
    return [`${heading} ${describeFrame(frame)}`, source, locals].filter(Boolean).join('\n');
  }

  async #showStop(stop: Stop, withCallers: boolean): Promise<string> {
    this.#select({ stop, frames: stop.frames });
    const frame = await this.#showFrame(`${describeReason(stop)}${stop.description ? '\n' : ' '}in`);
    const callers = withCallers ? stop.frames.filter(({ inProject }) => inProject).slice(1, 5) : [];
    return [frame, ...callers.map((caller) => `called from ${describeFrame(caller)}`)].join('\n');
  }

  async #showHang(session: DebugSession): Promise<string> {
    const heading = `Still running after ${Math.round(this.#patienceMs / 1000)} s`;
    const stacks = await session.stacks();
    if (!stacks[0]) return `${heading}, and nothing could be paused. Use continue to wait, or stop.`;
    this.#select(stacks[0]);
    return `${heading}, so it was paused.\n${describeThreads(stacks)}\n${await this.#showFrame('In')}`;
  }

  async #show(outcome: Outcome, withCallers: boolean): Promise<string> {
    const session = this.#running();
    this.#selection = undefined;
    const printed = await session.takeOutput();
    const output =
      printed && `Output:\n${clip(printed, outcome.kind === 'exited' ? ROOM.outputAtExit : ROOM.outputAtStop)}`;
    const parts = [...session.takeNotices(), output];
    if (outcome.kind === 'exited') {
      await this.stop();
      parts.push(`The program ended with exit status ${outcome.exitCode}.`);
    } else {
      parts.push(await (outcome.kind === 'stopped' ? this.#showStop(outcome, withCallers) : this.#showHang(session)));
      // Taken now, so that what the program itself wrote does not pass for an edit.
      this.#tree = await this.#workspace.snapshot();
    }
    return parts.filter(Boolean).join('\n');
  }
}
