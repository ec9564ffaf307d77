import { stripVTControlCharacters } from 'node:util';
import type { Sandbox } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { clip } from '../../../src/domain/text.ts';
import { installGuest } from '../../languages/install-guest.ts';
import { type Announcement, CannotDebug, type Debugger } from '../../languages/parts/debugger.ts';
import { hooked, newRunFolder } from '../hooks.ts';
import type { ObservedWorkspace } from '../workspace.ts';
import { listenForAnnouncements } from './announcements.ts';

/** A person may leave a program stopped for as long as the run lasts. */
const LIFETIME_MS = 24 * 3600_000;
const CHORE_TIMEOUT_MS = 20_000;
const DEBUGGER_CHATTER = /^(# )?(Debugger (attached|listening|ending)|For help, see:|Waiting for the debugger).*\n/gm;

/** The command, running with a debugger's hook. */
export interface Program {
  readonly exited: Promise<number>;
  /** What it has printed since the last call. */
  takeOutput(): Promise<string>;
  kill(): Promise<void>;
}

export interface LaunchOptions {
  workspace: ObservedWorkspace;
  step: Step;
  /** For supplying the debugger and for each build step. */
  timeoutMs: number;
  /** The workspace has been built since its files last changed. It is still rebuilt for debug information. */
  skipBuild?: boolean;
}

function debugged(step: Step, sandbox: Sandbox, chosen: Debugger, folder: string, pipe?: string): Step {
  const variables = { AGENT_FIX_DEBUGGER: chosen.name, ...(pipe && { AGENT_FIX_DEBUG_PIPE: pipe }) };
  return { ...hooked(step, sandbox, folder, variables), registries: false };
}

async function build(chosen: Debugger, options: LaunchOptions): Promise<void> {
  const { workspace, step, timeoutMs, skipBuild } = options;
  const more = (await chosen.prepare?.({ workspace, step, timeoutMs })) ?? [];
  if (skipBuild && !chosen.hooksBuilds) return;
  for (const planned of [...workspace.environment.plan.steps.filter(({ phase }) => phase === 'build'), ...more]) {
    const actual = chosen.hooksBuilds ? debugged(planned, workspace.sandbox, chosen, newRunFolder()) : planned;
    const { exitCode, output } = await workspace.runStep(actual, { timeoutMs });
    if (exitCode !== 0 && !planned.continueOnError) {
      throw new CannotDebug(`The build failed: ${planned.run}\n${clip(stripVTControlCharacters(output), 3000)}`);
    }
  }
}

/** Builds the project and starts the command. Each process that the hook catches waits for whoever is told of it. */
export async function launch(
  chosen: Debugger,
  options: LaunchOptions,
  onAnnouncement: (announcement: Announcement) => void,
): Promise<Program> {
  const { workspace, step } = options;
  const { sandbox } = workspace;
  await installGuest(sandbox);
  await build(chosen, options);

  const folder = newRunFolder();
  const pipe = `${folder}/announcements`;
  const listener = await listenForAnnouncements(sandbox, pipe, onAnnouncement);
  let running = true;
  let taken = 0;
  const exited = workspace
    .runStep(debugged(step, sandbox, chosen, folder, pipe), { timeoutMs: LIFETIME_MS, outputFile: `${folder}/output` })
    .then(({ exitCode }) => exitCode)
    .finally(() => {
      running = false;
      listener.kill();
    });
  const ended = exited.catch(() => {});

  async function chore(script: string): Promise<string> {
    return (await sandbox.run({ argv: ['sh', '-c', script], cwd: folder, timeoutMs: CHORE_TIMEOUT_MS })).stdout;
  }

  return {
    exited,
    async takeOutput(): Promise<string> {
      const [size = '', ...lines] = (await chore(`wc -c <output; tail -c +${taken + 1} output | tail -c 60000`)).split(
        '\n',
      );
      taken = Number(size) || taken;
      return stripVTControlCharacters(lines.join('\n')).replace(DEBUGGER_CHATTER, '').trimEnd();
    },
    async kill(): Promise<void> {
      if (!running) return;
      // The sandbox ends whatever a command leaves behind.
      await chore('until [ -s pid ]; do sleep 0.05; done; kill -KILL "$(cat pid)"').catch(() => {});
      await ended;
    },
  };
}
