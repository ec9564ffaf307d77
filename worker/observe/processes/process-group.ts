import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SandboxProcess } from '../../../sandbox/sandbox.ts';
import { listSome } from '../../../src/domain/text.ts';
import type { ObservedWorkspace } from '../workspace.ts';
import { Timeline } from './timeline.ts';

const MOST_RUNNING = 16;
const GRACE_MS = 2000;

interface Member {
  child: SandboxProcess;
  state: 'running' | 'paused' | 'stopping' | `exit ${number}`;
  ended: Promise<void>;
}

function isAlive({ state }: Member): boolean {
  return !state.startsWith('exit');
}

/** The exit status can overtake the output. A process that it left behind may keep that open, so the wait is bounded. */
async function exitAfterOutput({ exited, stdout }: SandboxProcess): Promise<number> {
  const code = await exited;
  await finished(stdout, { signal: AbortSignal.timeout(GRACE_MS) }).catch(() => {});
  return code;
}

/** Named background processes in a workspace, which write to one timeline. */
export class ProcessGroup {
  readonly timeline = new Timeline();
  readonly #workspace: ObservedWorkspace;
  readonly #members = new Map<string, Member>();

  constructor(workspace: ObservedWorkspace) {
    this.#workspace = workspace;
  }

  async start(name: string, command: string): Promise<void> {
    const alive = [...this.#members].filter(([, member]) => isAlive(member));
    if (alive.some(([other]) => other === name)) throw new Error(`${name} is running. Stop it, or use another name.`);
    if (alive.length >= MOST_RUNNING) throw new Error(`${MOST_RUNNING} processes are running. Stop one first.`);
    const { sandbox, env, environment } = this.#workspace;
    const checkEnv = environment.plan.steps.findLast((step) => step.phase === 'check')?.env;
    const child = await sandbox.spawn({
      // One pipe keeps the two streams in order.
      argv: ['bash', '-c', `exec 2>&1\n${command}`],
      env: { ...env, ...checkEnv, PYTHONUNBUFFERED: '1' },
    });
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => this.timeline.write(name, chunk));
    child.stderr.resume();
    const noteExit = (code: number): void => {
      this.timeline.write(name, '\n');
      this.timeline.add(name, `[exit ${code}]`, code !== 0 && member.state !== 'stopping');
      member.state = `exit ${code}`;
    };
    const member: Member = { child, state: 'running', ended: exitAfterOutput(child).then(noteExit) };
    this.#members.set(name, member);
  }

  async stop(name: string): Promise<void> {
    const member = this.#named(name);
    if (isAlive(member)) {
      member.state = 'stopping';
      member.child.kill('SIGTERM');
      member.child.kill('SIGCONT');
      await Promise.race([member.ended, sleep(GRACE_MS, undefined, { ref: false })]);
    }
    member.child.kill();
    await member.ended;
  }

  setPaused(name: string, paused: boolean): void {
    const member = this.#named(name);
    if (!isAlive(member)) throw new Error(`${name} has ended (${member.state}). Start it again.`);
    member.child.kill(paused ? 'SIGSTOP' : 'SIGCONT');
    member.state = paused ? 'paused' : 'running';
    this.timeline.add(name, paused ? '[paused]' : '[resumed]');
  }

  /** The timeline of one process, or of all. */
  read(most: number, name?: string): string {
    if (name !== undefined) this.#named(name);
    return this.timeline.render(most, name);
  }

  describe(): string {
    return [...this.#members].map(([name, { state }]) => `${name}: ${state}`).join(', ') || 'no processes';
  }

  close(): void {
    for (const member of this.#members.values()) if (isAlive(member)) member.child.kill();
  }

  #named(name: string): Member {
    const member = this.#members.get(name);
    if (member) return member;
    throw new Error(`No process is named ${name}. Started so far: ${listSome([...this.#members.keys()]) || 'none'}.`);
  }
}
