import path from 'node:path';
import { z } from 'zod';
import { oneLine } from '../../../src/domain/text.ts';
import { PUBLISHES } from './actions/registry.ts';
import type { Draft } from './draft.ts';
import { mapValues, Unknown, type Value, type Values } from './expressions.ts';
import { installsSystemPackages, purposeOf } from './phases.ts';
import { namedAsPublishing, withoutPublishing } from './publishing.ts';
import { scriptOf, splitCommands } from './shell-commands.ts';
import { writesTo } from './static-writes.ts';

/** A step whose expressions have been evaluated as far as they can be. */
export interface Script {
  name: string;
  id?: string;
  run: string;
  cwd: string;
  shell: string;
  /** The step's own variables, and those of the composite actions around it. */
  env: Values;
  /** The conditions, its own and those around it, that cannot be decided yet. */
  conditions: Unknown[];
  continueOnError: boolean;
}

const SHELLS = new Map([
  ['bash', 'bash --noprofile --norc -eo pipefail {0}'],
  ['sh', 'sh -e {0}'],
  ['python', 'python {0}'],
]);
const FOREIGN_SHELL = /^(pwsh|powershell|cmd|msys2|wsl)/;
/** Commands that choose a toolchain, as a setup action would. */
const SELECTORS = {
  rust: /^rustup (?:default|override set) ["']?(\w[\w.-]*)/,
  python: /^(?:uv python (?:install|pin)|pyenv (?:global|local)) ["']?(\d[\w.]*)/,
  node: /^nvm (?:install|use) ["']?v?(\d[\d.]*)/,
};
const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()) });

/** Adds a script to the plan, less whatever publishes, and returns its entry in the `steps` context. */
export async function planScript(draft: Draft, script: Script): Promise<Value> {
  const { name, id, conditions } = script;
  const cwd = draft.locate(script.cwd);
  const run = await replayable(draft, script, cwd);
  if (run === null) return new Unknown(`steps.${id}`);

  const called = await calledScripts(draft, run, cwd);
  const purpose = purposeOf(run, name, called);
  const inherited = Object.entries(draft.env).filter(([key, value]) => !isAwaited(key, value) || hasGuess(value));
  const env = {
    ...draft.runnerEnv,
    ...Object.fromEntries(
      inherited.map(([key, value]) => [key, draft.text(isAwaited(key, value) ? value.guess : value)]),
    ),
    ...mapValues(script.env, (value) => draft.text(value)),
  };
  // The sandbox cannot change system packages, and the machine may well have them already.
  const needsRoot = installsSystemPackages(run) && purpose === 'install';
  const test = conditions.filter(({ deferred }) => deferred).map(({ source }) => source);
  const shell = shellOf(draft, script);
  draft.add(
    {
      name,
      run,
      cwd,
      env,
      fixedEnv: [...new Set([...Object.keys(script.env), ...draft.written])],
      ...(id && { id }),
      ...(shell && { shell }),
      ...((script.continueOnError || needsRoot) && { continueOnError: true }),
      ...(test.length > 0 && { if: test.join(' && ') }),
      ...([run, cwd, ...Object.values(env)].some((text) => text.includes('${{')) && { hasExpressions: true }),
    },
    purpose,
  );

  noteToolchains(draft, run);
  const surelyRuns = test.length === 0;
  noteEnvWrites(draft, { run, called, env, surelyRuns });
  const members = surelyRuns ? writesTo('GITHUB_OUTPUT', run, env).certain : {};
  const outputs = new Unknown(`steps.${id}.outputs`, { deferred: true, members });
  // A replay ends at a failure, so later steps only ever see this one succeed.
  const ended: Values = surelyRuns && !script.continueOnError ? { outcome: 'success', conclusion: 'success' } : {};
  return new Unknown(`steps.${id}`, { deferred: true, members: { outputs, ...ended } });
}

/** The part of the script that may be replayed, or null when none may. */
async function replayable(draft: Draft, { name, run, conditions }: Script, cwd: string): Promise<string | null> {
  const { script, removed } = withoutPublishing(run, await packageScripts(draft, cwd));
  const purpose = purposeOf(script);
  const worthKeeping = purpose === 'check' || purpose === 'build' || (purpose === 'install' && /install/i.test(name));
  if (namedAsPublishing(name) || (removed.length > 0 && !worthKeeping)) {
    draft.skip(name, PUBLISHES);
    return null;
  }
  const onlyFails = purpose === 'incidental' && /^exit [1-9]/m.test(script);
  if (onlyFails && conditions.some(({ deferred }) => !deferred)) {
    draft.skip(name, 'It only fails the job, on a condition that cannot be decided outside CI.');
    return null;
  }
  for (const command of removed) draft.skip(`${name}: ${oneLine(command, 100)}`, PUBLISHES);
  return script;
}

function noteToolchains(draft: Draft, run: string): void {
  for (const { bare } of splitCommands(run)) {
    for (const [tool, pattern] of Object.entries(SELECTORS)) {
      const version = pattern.exec(bare)?.[1];
      if (version) draft.useToolchain(tool, version);
    }
  }
}

function shellOf(draft: Draft, { name, shell }: Script): string | undefined {
  if (FOREIGN_SHELL.test(shell)) {
    draft.differs(`"${name}" is written for ${shell} and is tried with bash.`);
    return undefined;
  }
  return SHELLS.get(shell) ?? (shell && !shell.includes('{0}') ? `${shell} {0}` : shell);
}

/** Whether a variable waits for an earlier step to write it. */
function isAwaited(name: string, value: Value): value is Unknown {
  return value instanceof Unknown && value.source === `env.${name}`;
}

function hasGuess(value: Value): boolean {
  return value instanceof Unknown && value.guess !== null;
}

interface Replay {
  run: string;
  called: string;
  env: Record<string, string>;
  surelyRuns: boolean;
}

function noteEnvWrites(draft: Draft, { run, called, env, surelyRuns }: Replay): void {
  const own = writesTo('GITHUB_ENV', run, env);
  const indirect = writesTo('GITHUB_ENV', called, {});
  const awaited = [...own.uncertain, ...indirect.uncertain, ...Object.keys(indirect.certain)];
  for (const [name, value] of Object.entries(own.certain)) {
    if (!surelyRuns) awaited.push(name);
    else {
      draft.env[name] = value;
      draft.written.add(name);
    }
  }
  for (const name of awaited) {
    const before = draft.env[name] ?? null;
    draft.env[name] = new Unknown(`env.${name}`, {
      deferred: true,
      guess: before instanceof Unknown ? before.guess : before,
    });
    draft.written.delete(name);
  }
}

async function calledScripts(draft: Draft, run: string, cwd: string): Promise<string> {
  const names = new Set(splitCommands(run).flatMap((command) => scriptOf(command) ?? []));
  const wanted = [...names].filter((name) => !/(gradlew|mvnw|configure)$/.test(name)).slice(0, 10);
  const texts = await Promise.all(wanted.map((name) => draft.files.text(path.posix.join(cwd, name))));
  return texts.join('\n');
}

async function packageScripts(draft: Draft, cwd: string): Promise<Record<string, string>> {
  const manifest = await draft.files.text(path.posix.join(cwd, 'package.json'));
  try {
    return manifestSchema.parse(JSON.parse(manifest ?? '')).scripts;
  } catch {
    return {};
  }
}
