import { messageOf } from '../../../../src/domain/errors.ts';
import type {
  Breakpoint,
  Connection,
  Debuggee,
  ExceptionStops,
  Frame,
  Motion,
  Thread,
  Variable,
} from '../../parts/debugger.ts';
import { absolute, locate } from '../../parts/source-paths.ts';
import { MiClient, type MiTuple, quote } from './mi.ts';

const MOST_FRAMES = 200;
const MOST_LOCALS = 40;
const SETTINGS = [
  'mi-async on',
  'print elements 100',
  'print null-stop on',
  'print max-depth 4',
  'print frame-arguments none',
  'disable-randomization off',
  'unwindonsignal on',
];
const COMMANDS: Record<Motion, string> = { continue: 'continue', next: 'next', step: 'step', out: 'finish' };
/** The function has had both names. */
const RUST_PANICS = ['rust_panic', '__rustc::rust_panic'];
const THROWS = { failing: RUST_PANICS, all: [...RUST_PANICS, '__cxa_throw'], none: [] };
const BARE_POINTER = /^(\(.*\) )?0x0*[1-9a-f][\da-f]*$/;

interface MiFrame {
  level: string;
  func?: string;
  fullname?: string;
  from?: string;
  line?: string;
}

function inFrame({ thread, id }: Frame): string {
  return `--thread ${thread} --frame ${id}`;
}

export class GdbDebuggee implements Debuggee {
  readonly #connection: Connection;
  readonly #client: MiClient;
  /** By gdb's numbers. */
  readonly #breakpoints = new Set<string>();
  readonly #throws = new Map<string, string>();

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#client = new MiClient(connection.socket, (results) => this.#onStopped(results));
  }

  async start(breakpoints: readonly Breakpoint[], exceptions: ExceptionStops): Promise<void> {
    // Versions of gdb differ in which settings they know.
    await Promise.allSettled(SETTINGS.map((setting) => this.#client.send(`-gdb-set ${setting}`)));
    await this.#client.send(
      `-interpreter-exec console ${quote('handle SIGPIPE SIGUSR1 SIGUSR2 SIGTERM nostop noprint')}`,
    );
    await this.#client.send('-file-list-exec-source-file').catch(() => {
      const [program] = this.#connection.announcement.argv;
      this.#connection.onNotice(`${program} has no debug information. Run a command that builds it too.`);
    });
    for (const name of THROWS[exceptions]) {
      this.#throws.set(await this.#insert(quote(name)), RUST_PANICS.includes(name) ? 'panic' : 'C++ exception');
    }
    await this.setBreakpoints(breakpoints);
    await this.#client.send('-exec-run');
  }

  async setBreakpoints(breakpoints: readonly Breakpoint[]): Promise<void> {
    if (this.#breakpoints.size > 0) await this.#client.send(`-break-delete ${[...this.#breakpoints].join(' ')}`);
    this.#breakpoints.clear();
    for (const { path, line, condition } of breakpoints) {
      const place = `--source ${quote(absolute(path))} --line ${line}`;
      await this.#insert(condition ? `-c ${quote(condition)} ${place}` : place).then(
        (number) => this.#breakpoints.add(number),
        (error) => this.#connection.onNotice(`The breakpoint at ${path}:${line} was refused: ${messageOf(error)}`),
      );
    }
  }

  async resume(motion: Motion, thread: number): Promise<void> {
    // There is no stepping out of `main`.
    await this.#client
      .send(`-exec-${COMMANDS[motion]} --thread ${thread} --frame 0`)
      .catch(() => this.#client.send('-exec-continue'));
  }

  async pause(): Promise<void> {
    await this.#client.send('-exec-interrupt');
  }

  async threads(): Promise<Thread[]> {
    const { threads } = await this.#client.send<{ threads: { id: string; name?: string }[] }>('-thread-info');
    return threads.map(({ id, name = '' }) => ({ id: Number(id), name: `thread ${id} ${name}`.trim() }));
  }

  async frames(thread: number): Promise<Frame[]> {
    const { stack } = await this.#client.send<{ stack: MiFrame[] }>(
      `-stack-list-frames --thread ${thread} 0 ${MOST_FRAMES}`,
    );
    return stack.map(({ level, func = '??', fullname = '', line = '0' }) => {
      const { path, inProject } = locate(fullname);
      return { thread, id: Number(level), name: func, line: Number(line), path, inProject };
    });
  }

  async locals(frame: Frame): Promise<Variable[]> {
    const { variables } = await this.#client.send<{ variables: Variable[] }>(
      `-stack-list-variables ${inFrame(frame)} --all-values`,
    );
    const shown = variables.filter(({ name }) => !/^__\w+__$/.test(name)).slice(0, MOST_LOCALS);
    return Promise.all(shown.map(async ({ name, value }) => ({ name, value: await this.#follow(frame, name, value) })));
  }

  async evaluate(frame: Frame, expression: string): Promise<string> {
    return this.#follow(frame, expression, await this.#valueOf(frame, expression));
  }

  async #valueOf(frame: Frame, expression: string): Promise<string> {
    const command = `-data-evaluate-expression ${inFrame(frame)} ${quote(expression)}`;
    return (await this.#client.send<{ value: string }>(command)).value;
  }

  /** Adds what a pointer points to. */
  async #follow(frame: Frame, expression: string, value: string): Promise<string> {
    if (!BARE_POINTER.test(value)) return value;
    return this.#valueOf(frame, `*(${expression})`).then(
      (target) => `${value} -> ${target}`,
      () => value,
    );
  }

  async #insert(location: string): Promise<string> {
    return (await this.#client.send<{ bkpt: { number: string } }>(`-break-insert -f ${location}`)).bkpt.number;
  }

  #onStopped(results: MiTuple): void {
    const { onStop } = this.#connection;
    const thread = Number(results['thread-id']);
    const signal = results['signal-name'];
    const thrown = this.#throws.get(String(results.bkptno));
    if (String(results.reason).startsWith('exited')) this.#client.send('-gdb-exit').catch(() => {});
    else if (signal === 'SIGINT' || signal === '0') onStop({ reason: 'pause', thread });
    else if (signal) onStop({ reason: 'exception', thread, description: `${signal}, ${results['signal-meaning']}` });
    else if (thrown) onStop({ reason: 'exception', thread, description: thrown });
    else onStop({ reason: results.bkptno ? 'breakpoint' : 'step', thread });
  }
}
