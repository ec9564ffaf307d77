import type { CheckRun } from '../../../src/domain/check-run.ts';
import { failuresOf } from '../../../src/domain/check-run.ts';
import { listSome } from '../../../src/domain/text.ts';

// These patterns only word a remedy, or name something to look for in the sandbox. They decide nothing.

export const SETTINGS = '.github/agent-fix.yml';

const UNREACHABLE_HOST =
  /\b(?:EAI_AGAIN|ENOTFOUND) ([\w-]+\.[\w.-]+)|Could not resolve host:? ([\w.-]+)|lookup ([\w.-]+).*(?:no such host|connection refused)|UnknownHostException: ([\w.-]+)/;
const MISSING_PROGRAM = [
  /(?:sh|: \d+|line \d+): ([\w.+-]+): (?:command )?not found$/m,
  /^(?:\S*env|make(?:\[\d+\])?): ['‘]?([\w.+-]+)['’]?: No such file or directory$/m,
  /\bspawn(?:Sync)? ([\w.+-]+) ENOENT/,
  /exec: "([\w.+-]+)": executable file not found/,
  /in _execute_child\b.*FileNotFoundError: [^\n]*: '([\w.+-]+)'/s,
];
const LAST_LINES = 25;

export function needsHosts(hosts: string): string {
  if (hosts.includes('/'))
    return `It needs ${hosts}. A repository must be public, or in AGENT_FIX_GIT_MIRRORS if that is set.`;
  return `It needs ${hosts}, which the sandbox may not reach. To allow a host, add it to AGENT_FIX_ALLOWED_HOSTS.`;
}

export function needsProgram(program: string): string {
  return `It needs ${program}, which the sandbox lacks. Add its Debian package to setup.packages in ${SETTINGS}.`;
}

/** What stopped a command is among its last words. An earlier complaint was one that it lived with. */
export function missingProgramIn(output: string): string | undefined {
  const ending = output.trimEnd().split('\n').slice(-LAST_LINES).join('\n');
  return MISSING_PROGRAM.map((pattern) => pattern.exec(ending)?.[1]).find(Boolean);
}

/** The likeliest remedy for a failure that is already known to be ours. */
export function remedyFor(run: CheckRun): string {
  if (run.timedOut) return 'If the job is only slow here, raise AGENT_FIX_MAX_COMMAND_SECONDS or --timeout.';
  const texts = [run.output, ...failuresOf(run).map(({ message = '' }) => message)];
  const program = texts.map(missingProgramIn).find(Boolean);
  if (program) return needsProgram(program);
  const host = UNREACHABLE_HOST.exec(texts.join('\n'))?.slice(1).find(Boolean);
  if (host ?? run.network.refused.length > 0) return needsHosts(host ?? listSome(run.network.refused));
  return `Give what the job lacks here under setup in ${SETTINGS}: packages, toolchains, services, env or afterInstall.`;
}
