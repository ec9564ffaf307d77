import { listSome } from '../../../src/domain/text.ts';

const LEFT_OUT = /^The development dependency (.+) could not be fetched/;
/** Python's words, and those of the stub that stands for a Node.js package. */
const MISSED_PACKAGE = /No module named '(\w+)|Error: (\S+) could not be fetched/;

/** The difference that records development dependencies which set-up did without. */
export function leftOut(names: readonly string[], refused: readonly string[]): string {
  const cause = refused.length > 0 ? ` (${listSome(refused)} is not in AGENT_FIX_ALLOWED_HOSTS)` : '';
  return `The development dependency ${listSome(names)} could not be fetched${cause}, and was left out.`;
}

function spaced(name: string): string {
  return ` ${name.toLowerCase().replace(/[^a-z\d]+/g, ' ')} `.replaceAll('  ', ' ');
}

/** The difference that explains this failure, when it is for want of a package that was left out. */
export function leftOutBehind(failure: string, differences: readonly string[]): string | undefined {
  const name = MISSED_PACKAGE.exec(failure)?.slice(1).find(Boolean);
  return name && differences.find((text) => spaced(LEFT_OUT.exec(text)?.[1] ?? '').includes(spaced(name)));
}
