#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { messageOf } from '../src/domain/errors.ts';
import { packageFile } from '../src/domain/package-file.ts';
import { EXIT } from './output.ts';
import { useProxy } from './settings/proxy.ts';

interface CommandEntry {
  summary: string;
  /** It only reads files, so the network's settings cannot slow it down or stop it. */
  offline?: true;
  /** Only the command that was asked for is loaded, which keeps start-up short. */
  load(): Promise<{ define(command: Command): void }>;
}

const COMMANDS: Record<string, CommandEntry> = {
  serve: { summary: 'run the GitHub App', load: () => import('./commands/serve.ts') },
  worker: { summary: 'run a worker alone', load: () => import('./commands/worker.ts') },
  setup: { summary: 'create the App on GitHub', load: () => import('./commands/setup.ts') },
  doctor: { summary: 'check what agent-fix needs on this machine', load: () => import('./commands/doctor.ts') },
  demo: { summary: 'show the whole path, with no accounts', load: () => import('./commands/demo.ts') },
  status: { summary: 'count the queued jobs', load: () => import('./commands/status.ts') },
  triage: { summary: 'find the cause in a CI log', offline: true, load: () => import('./commands/triage.ts') },
  plan: { summary: "turn a workflow's job into commands", offline: true, load: () => import('./commands/plan.ts') },
  ci: { summary: "run a repository's Linux test and lint jobs", load: () => import('./commands/ci.ts') },
  reproduce: { summary: 'reproduce a failure and gather evidence', load: () => import('./commands/reproduce.ts') },
  verify: { summary: 'prove or refuse a patch', load: () => import('./commands/verify.ts') },
  repair: { summary: 'repair a local repository', load: () => import('./commands/repair.ts') },
  runs: { summary: 'show, diagnose, rerun and share past runs', load: () => import('./commands/runs.ts') },
};

/** Errors that a person has to mend, as opposed to faults along the way. */
const SETUP_ERRORS = new Set(['UsageError', 'SandboxUnavailableError']);

async function main(args: string[]): Promise<void> {
  const { version, description } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
  const program = new Command('agent-fix').description(description).version(version).exitOverride();
  const asked = args[0] === 'help' ? args[1] : args[0];
  for (const [name, { summary, offline, load }] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (!offline) command.hook('preAction', useProxy);
    if (name === asked) (await load()).define(command);
  }
  await program.parseAsync(args, { from: 'user' });
}

function reportError(error: unknown, json: boolean): number {
  if (error instanceof CommanderError && error.exitCode === 0) return EXIT.hoped;
  if (json) console.log(JSON.stringify({ error: messageOf(error) }));
  if (error instanceof CommanderError) return EXIT.wrongCall;
  console.error(`agent-fix: ${messageOf(error)}`);
  return error instanceof Error && SETUP_ERRORS.has(error.name) ? EXIT.wrongCall : EXIT.other;
}

// A reader such as `head` may close the pipe early, which is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const args = process.argv.slice(2);
await main(args).catch((error: unknown) => {
  process.exitCode = reportError(error, args.includes('--json'));
});
