import type { CommandResult } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { clip, listSome, oneLine } from '../../../src/domain/text.ts';
import { triageText } from '../log/triage.ts';
import { SetupFailure } from './workspace.ts';

type Failure = CommandResult & { obstacle?: string };

const SETTINGS = '.github/agent-fix.yml';
const MAX_OUTPUT = 20_000;
/** Lines that tell the cause, the most telling first. */
const TELLING_LINES = [
  /\b(not found|no matching|cannot|could not|unable to|can only|conflict\w*)\b/i,
  /\b(error|fatal|ERR_\w+|failed)\b(?! code)/i,
];
/** How npm, pnpm, Yarn, uv, Poetry, Cargo and Go say that the lockfile does not match the manifest. */
const STALE_LOCKFILE =
  /can only install packages when|ERR_PNPM_OUTDATED_LOCKFILE|lock ?file .*(needs to be updated|would have been modified)|changed significantly since poetry\.lock|updates to go\.mod needed/;

/** The rest of a sentence on a command that asked for these allowed hosts. */
export function lacksAnswerFrom(hosts: readonly string[]): string {
  return `needs ${listSome(hosts)}, to which the worker could not connect. Check the worker's network, or give it a mirror.`;
}

function causeOf({ network, killedBy, exitCode, output, obstacle }: Failure): string {
  const repositories = network.refused.filter((refused) => refused.includes('/'));
  if (repositories.length > 0) {
    return `needs ${listSome(repositories)}, which is private, gone, or missing from AGENT_FIX_GIT_MIRRORS.`;
  }
  if (network.refused.length > 0) {
    return `was refused access to ${listSome(network.refused)}. To allow that, add the host to AGENT_FIX_ALLOWED_HOSTS.`;
  }
  if (network.unanswered && !killedBy) return lacksAnswerFrom(network.unanswered);
  if (obstacle && !killedBy)
    return `cannot work here. ${obstacle} Replace or skip it under setup.steps in ${SETTINGS}.`;
  if (killedBy === 'time') return `did not finish in time. Give a lighter command as setup.install in ${SETTINGS}.`;
  if (killedBy)
    return `reached the sandbox's limit on ${killedBy}. Raise it, or give a lighter command as setup.install in ${SETTINGS}.`;
  const missing = /([\w.+-]+): (?:command )?not found/.exec(output)?.[1];
  if (exitCode === 127 && missing) {
    return `needs ${missing}, which the sandbox lacks. Name its Debian package in setup.packages, or set setup.install, in ${SETTINGS}.`;
  }
  const lines = triageText(output)
    .excerpt.split('\n')
    .filter((line) => line.trim());
  const line = TELLING_LINES.flatMap((pattern) => lines.filter((text) => pattern.test(text)))[0] ?? lines.at(-1);
  const said = line ? ` (${oneLine(line, 240)})` : '';
  return `exited with status ${exitCode}${said}. If the project installs another way, set setup.install in ${SETTINGS}.`;
}

export function installFailure(command: string, result: Failure): SetupFailure {
  return new SetupFailure(`\`${oneLine(command, 120)}\` ${causeOf(result)}`, command, clip(result.output, MAX_OUTPUT));
}

export function isStaleLockfile(error: unknown): boolean {
  return error instanceof SetupFailure && STALE_LOCKFILE.test(error.output);
}

export function noCheckFailure(): SetupFailure {
  const message = `No test command was found in the workflows or the manifests. Set setup.test in ${SETTINGS}, or give --command.`;
  return new SetupFailure(message, '', '');
}

export function unreplayableFailure({ name, run }: Step, reason: string): SetupFailure {
  const message = `The step "${name ?? run}" cannot be replayed. ${reason} Give its command under setup.steps in ${SETTINGS}.`;
  return new SetupFailure(message, run, '');
}
