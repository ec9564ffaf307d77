import type { Debugger, Runtime } from 'node:inspector';
import { setTimeout as sleep } from 'node:timers/promises';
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
} from '../../parts/debugger.ts';
import { locate } from '../../parts/source-paths.ts';
import { expectsException } from './handled.ts';
import type { Inspector } from './inspector.ts';
import { fileOf, loadScript, type Position, type Script, toGenerated, toSource } from './scripts.ts';
import { describeValue, errorText, propertiesOf } from './values.ts';

const THREAD = 1;
const MOST_FRAMES = 200;
const MOST_LOCALS = 40;
const EVALUATION_TIMEOUT_MS = 10_000;
const RELEASE_INTERVAL_MS = 50;
const METHODS: Record<Motion, string> = { continue: 'resume', next: 'stepOver', step: 'stepInto', out: 'stepOut' };
const OWN_SCOPES = ['local', 'block', 'catch'];
/** What module systems and compilers add. */
const HIDDEN_NAME = /^(exports|require|module|jest|__\w+|import_\w+)$/;
const BUILT_IN = /^node:(?!internal\/(modules|process|bootstrap))/;

type Paused = Debugger.PausedEventDataType;

function isNoise(name: string, { type, description = '' }: Runtime.RemoteObject): boolean {
  const isDeclaration = type === 'function' && /^(?:async )?(?:function|class) (\w+)/.exec(description)?.[1] === name;
  return isDeclaration || HIDDEN_NAME.test(name);
}

export class NodeDebuggee implements Debuggee {
  readonly #connection: Connection;
  readonly #inspector: Inspector;
  readonly #files = new Map<string, string>();
  readonly #projectScripts = new Map<string, Script>();
  #breakpoints: readonly Breakpoint[] = [];
  #breakpointIds: string[] = [];
  #exceptions: ExceptionStops = 'none';
  #callFrames: Debugger.CallFrame[] = [];
  #loading: Promise<void> = Promise.resolve();
  /** The preload pauses once after the project's scripts are parsed. */
  #expectsLoadPause = false;
  #asked: Motion | 'pause' = 'continue';
  /** The depth of the stack at which a step began. */
  #stepDepth = 0;
  /** A step was cut short by a pause that was none of the user's business. */
  #isReturning = false;
  #lastThrown: string | undefined;

  constructor(connection: Connection, inspector: Inspector) {
    this.#connection = connection;
    this.#inspector = inspector;
    inspector.on('Debugger.scriptParsed', (parsed: Debugger.ScriptParsedEventDataType) => this.#onScript(parsed));
    inspector.on('Debugger.paused', (paused: Paused) => this.#onPaused(paused));
    inspector.on('NodeRuntime.waitingForDisconnect', () => connection.socket.destroy());
  }

  async start(breakpoints: readonly Breakpoint[], exceptions: ExceptionStops): Promise<void> {
    this.#breakpoints = breakpoints;
    this.#exceptions = exceptions;
    await Promise.all([
      this.#inspector.send('NodeRuntime.notifyWhenWaitingForDisconnect', { enabled: true }).catch(() => {}),
      this.#inspector.send('Debugger.enable'),
      this.#inspector.send('Debugger.setPauseOnExceptions', { state: exceptions === 'none' ? 'none' : 'all' }),
    ]);
    // The word to run is lost on a process that has announced itself and has not yet begun to wait.
    do {
      await this.#inspector.send('Runtime.runIfWaitingForDebugger');
      await sleep(RELEASE_INTERVAL_MS);
    } while (await this.#isWaiting());
  }

  async setBreakpoints(breakpoints: readonly Breakpoint[]): Promise<void> {
    this.#breakpoints = breakpoints;
    if (this.#projectScripts.size === 0) return;
    for (const breakpointId of this.#breakpointIds.splice(0)) {
      await this.#inspector.send('Debugger.removeBreakpoint', { breakpointId });
    }
    for (const script of this.#projectScripts.values()) await this.#placeBreakpoints(script);
  }

  async resume(motion: Motion): Promise<void> {
    this.#asked = motion;
    this.#stepDepth = this.#callFrames.length;
    this.#isReturning = false;
    await this.#inspector.send(`Debugger.${METHODS[motion]}`);
  }

  async pause(): Promise<void> {
    this.#asked = 'pause';
    await this.#inspector.send('Debugger.pause');
    // An idle process pauses only once it has some code to run.
    this.#inspector.send('Runtime.evaluate', { expression: '(function idle() {})()' }).catch(() => {});
  }

  async threads(): Promise<Thread[]> {
    return [{ id: THREAD, name: 'main' }];
  }

  async frames(): Promise<Frame[]> {
    return this.#callFrames.slice(0, MOST_FRAMES).map(({ functionName, location }, id) => {
      const source = this.#projectPosition(location);
      const place = source
        ? { ...locate(source.file), line: source.line }
        : {
            path: locate(this.#files.get(location.scriptId) ?? '').path,
            line: location.lineNumber + 1,
            inProject: false,
          };
      return { thread: THREAD, id, name: functionName || '(anonymous)', ...place };
    });
  }

  async locals(frame: Frame): Promise<Variable[]> {
    const { scopeChain = [], this: receiver } = this.#callFrames[frame.id] ?? {};
    const own = scopeChain.filter(({ type }, index) => OWN_SCOPES.includes(type) || (type === 'module' && index === 0));
    const values = new Map<string, Runtime.RemoteObject>();
    for (const { object } of own) {
      for (const [name, value] of await propertiesOf(this.#inspector, object.objectId)) {
        if (!values.has(name) && !isNoise(name, value)) values.set(name, value);
      }
    }
    if (
      receiver?.type === 'object' &&
      !/^(global|Object|Module|Test.*|Context|Window)$/.test(receiver.className ?? 'Object')
    ) {
      values.set('this', receiver);
    }
    const shown = [...values].slice(0, MOST_LOCALS);
    return Promise.all(
      shown.map(async ([name, value]) => ({ name, value: await describeValue(this.#inspector, value) })),
    );
  }

  async evaluate(frame: Frame, expression: string): Promise<string> {
    const { result, exceptionDetails } = await this.#inspector.send<Debugger.EvaluateOnCallFrameReturnType>(
      'Debugger.evaluateOnCallFrame',
      {
        callFrameId: this.#callFrames[frame.id]?.callFrameId,
        expression,
        generatePreview: true,
        silent: true,
        timeout: EVALUATION_TIMEOUT_MS,
      },
    );
    if (exceptionDetails) throw new Error(errorText(result));
    return describeValue(this.#inspector, result);
  }

  async #isWaiting(): Promise<boolean> {
    const { result } = await this.#inspector.send<Runtime.EvaluateReturnType>('Runtime.evaluate', {
      expression: "globalThis[Symbol.for('agent-fix.waiting')]",
      disableBreaks: true,
    });
    return result.value === true;
  }

  #projectPosition(location: Debugger.Location): Position | null {
    const script = this.#projectScripts.get(location.scriptId);
    return script ? toSource(script, location) : null;
  }

  #onScript(parsed: Debugger.ScriptParsedEventDataType): void {
    const file = fileOf(parsed.url);
    this.#files.set(parsed.scriptId, file);
    if (!locate(file).inProject) return;
    this.#expectsLoadPause = true;
    this.#loading = this.#loading.then(async () => {
      const script = await loadScript(this.#connection.sandbox, parsed);
      this.#projectScripts.set(script.id, script);
      await this.#placeBreakpoints(script).catch(() => {});
    });
  }

  async #placeBreakpoints(script: Script): Promise<void> {
    for (const { path, line, condition } of this.#breakpoints) {
      const location = toGenerated(script, path, line);
      if (!location) continue;
      await this.#inspector
        .send<Debugger.SetBreakpointReturnType>('Debugger.setBreakpoint', { location, condition })
        .then(
          ({ breakpointId }) => this.#breakpointIds.push(breakpointId),
          (error) => this.#connection.onNotice(`The breakpoint at ${path}:${line} was refused: ${error.message}`),
        );
    }
  }

  async #onPaused(paused: Paused): Promise<void> {
    const isLoadPause = this.#expectsLoadPause;
    this.#expectsLoadPause = false;
    this.#callFrames = paused.callFrames;
    await this.#loading;
    const stop = await this.#stopFor(paused, isLoadPause);
    if (stop) return this.#connection.onStop({ ...stop, thread: THREAD });
    this.#isReturning = this.#asked !== 'continue';
    await this.#inspector.send(this.#isReturning ? 'Debugger.stepOut' : 'Debugger.resume');
  }

  async #stopFor(paused: Paused, isLoadPause: boolean): Promise<Omit<StopEvent, 'thread'> | null> {
    const isThrow = paused.reason === 'exception' || paused.reason === 'promiseRejection';
    const thrown = paused.data as Runtime.RemoteObject & { uncaught?: boolean };
    if (isThrow && (await this.#isWorthStopping(thrown))) {
      this.#lastThrown = thrown.description;
      return { reason: 'exception', description: errorText(thrown) };
    }
    if (paused.hitBreakpoints?.length) return { reason: 'breakpoint' };
    if (this.#asked === 'pause') return { reason: 'pause' };
    if (isThrow || isLoadPause) return null;
    if (this.#asked !== 'continue') {
      return this.#isReturning && paused.callFrames.length > this.#stepDepth ? null : { reason: 'step' };
    }
    // A `debugger` statement.
    return (await this.frames())[0]?.inProject ? { reason: 'breakpoint' } : null;
  }

  /** Libraries throw and catch all the time, so only what reaches the project's code counts. */
  async #isWorthStopping(thrown: Runtime.RemoteObject): Promise<boolean> {
    const frames = await this.frames();
    const first = frames.findIndex((frame) => frame.inProject);
    if (first < 0 || (thrown.subtype === 'error' && thrown.description === this.#lastThrown)) return false;
    if (/Assertion/.test(thrown.className ?? '')) return true;
    if (!frames.slice(0, first).every(({ path }) => BUILT_IN.test(path))) return false;
    if (this.#exceptions === 'all') return true;
    for (const { location } of this.#callFrames.slice(0, MOST_FRAMES)) {
      const position = this.#projectPosition(location);
      const source = position && (await this.#connection.sandbox.readFile(position.file).catch(() => null));
      if (source && expectsException(source.toString(), position)) return false;
    }
    return true;
  }
}
