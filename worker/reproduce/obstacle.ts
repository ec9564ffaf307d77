import { type CheckRun, failuresOf } from '../../src/domain/check-run.ts';
import { listSome } from '../../src/domain/text.ts';

const NO_NETWORK =
  /\b(?:EAI_AGAIN|ENOTFOUND|ENETUNREACH)\b(?: ([\w-]+\.[\w.-]+))?|Could not resolve host:? ([\w.-]+)|lookup ([\w.-]+).*(?:no such host|connection refused)|UnknownHostException: ([\w.-]+)|failure in name resolution|[Nn]etwork is unreachable/;
const PROXY_REFUSAL = /\b403\b|Forbidden|\b[Pp]roxy|[Tt]unnel/;
const MISSING_PROGRAM = [
  /(?:sh|\d): ([\w.+-]+): (?:command )?not found$/m,
  /^(?:\S*env|make(?:\[\d+\])?): ['‘]?([\w.+-]+)['’]?: No such file or directory$/m,
  /\bspawn(?:Sync)? ([\w.+-]+) ENOENT/,
  /exec: "([\w.+-]+)": executable file not found/,
  /^\S*python[\d.]*: No module named ([\w.]+)$/m,
  /^error: no such command: `([\w-]+)`/m,
  /in _execute_child\b.*FileNotFoundError: [^\n]*: '([\w.+-]+)'/s,
];

function hostObstacle(text: string, refused: readonly string[]): string | null {
  const named = refused.filter((address) => text.includes(address.replace(/:\d+$/, '')));
  const offline = NO_NETWORK.exec(text);
  if (named.length === 0 && !offline && !(refused.length > 0 && PROXY_REFUSAL.test(text))) return null;
  const hosts = listSome(named.length > 0 ? named : refused) || offline?.slice(1).find(Boolean) || 'another host';
  return `needs ${hosts}, which the sandbox may not reach. To allow a host, add it to AGENT_FIX_ALLOWED_HOSTS.`;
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
  // What stopped a command is among its last words. An earlier complaint was one that it lived with.
  const ending = run.output.trimEnd().split('\n').slice(-25).join('\n');
  const texts = failures.length > 0 ? failures.map((test) => test.message ?? '') : [ending];
  const obstacles = texts.map((text) => obstacleIn(text, run, ciLog));
  return obstacles.every(Boolean) ? (obstacles[0] ?? null) : null;
}
