import { type CheckRun, failuresOf } from '../../../src/domain/check-run.ts';
import { listSome } from '../../../src/domain/text.ts';
import { leftOutBehind } from '../../languages/parts/left-out.ts';
import { triageText } from '../log/triage.ts';

const NO_NETWORK =
  /\b(?:EAI_AGAIN|ENOTFOUND|ENETUNREACH)\b(?: ([\w-]+\.[\w.-]+))?|Could not resolve host:? ([\w.-]+)|lookup ([\w.-]+).*(?:no such host|connection refused)|UnknownHostException: ([\w.-]+)|failure in name resolution|[Nn]etwork is unreachable/;
const PROXY_REFUSAL = /\b403\b|Forbidden|\b[Pp]roxy|[Tt]unnel/;
const MISSING_PROGRAM = [
  /(?:sh|: \d+|line \d+): ([\w.+-]+): (?:command )?not found$/m,
  /^(?:\S*env|make(?:\[\d+\])?): ['‘]?([\w.+-]+)['’]?: No such file or directory$/m,
  /\bspawn(?:Sync)? ([\w.+-]+) ENOENT/,
  /exec: "([\w.+-]+)": executable file not found/,
  /^\S*python[\d.]*: No module named ([\w.]+)$/m,
  /^error: no such command: `([\w-]+)`/m,
  /in _execute_child\b.*FileNotFoundError: [^\n]*: '([\w.+-]+)'/s,
];

function needsHosts(hosts: string): string {
  return `needs ${hosts}, which the sandbox may not reach. To allow a host, add it to AGENT_FIX_ALLOWED_HOSTS.`;
}

function hostObstacle(text: string, refused: readonly string[]): string | null {
  const named = refused.filter((address) => text.includes(address.replace(/:\d+$/, '')));
  if (named.length > 0) return needsHosts(listSome(named));
  const offline = NO_NETWORK.exec(text);
  if (offline) return needsHosts(offline.slice(1).find(Boolean) ?? (listSome(refused) || 'another host'));
  return refused.length > 0 && PROXY_REFUSAL.test(text) ? needsHosts(listSome(refused)) : null;
}

/** What the sandbox lacks, if this output shows that to be the cause. What CI lacked too is the project's own fault. */
export function obstacleIn(text: string, run: CheckRun, ciLog = ''): string | null {
  const program = MISSING_PROGRAM.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
  if (program && !MISSING_PROGRAM.some((pattern) => pattern.exec(ciLog)?.[1] === program)) {
    return `needs ${program}, which the sandbox lacks. Install it on the worker or in the sandbox image, or add it to setup.install in .github/agent-fix.yml.`;
  }
  return hostObstacle(text, run.network.refused);
}

/** Why a failed run says nothing about the project: every failure in it is down to the sandbox. */
export function obstacleOf(run: CheckRun, ciLog?: string): string | null {
  const failures = failuresOf(run);
  if (failures.length > 0) {
    const obstacles = failures.map((test) => obstacleIn(test.message ?? '', run, ciLog));
    return obstacles.every(Boolean) ? (obstacles[0] ?? null) : null;
  }
  // What stopped a command is among its last words. An earlier complaint was one that it lived with.
  const ending = run.output.trimEnd().split('\n').slice(-25).join('\n');
  const { refused } = run.network;
  const unexplained = refused.length > 0 && triageText(run.output).kind === 'unknown';
  return obstacleIn(ending, run, ciLog) ?? (unexplained ? needsHosts(listSome(refused)) : null);
}

/** Why a failed run says nothing about the project: every failure in it wants a package that set-up did without. */
export function leftOutObstacle(run: CheckRun, differences: readonly string[]): string | null {
  const messages = failuresOf(run).map(({ status, message = '' }) =>
    status === 'unloadable' ? `${message}\n${run.output}` : message,
  );
  const causes = (messages.length > 0 ? messages : [run.output]).map((text) => leftOutBehind(text, differences));
  return causes.every(Boolean) ? `needs a package that is not installed. ${causes[0]}` : null;
}
