import { dependencyMoves } from '../../code/dependencies/moves.ts';
import { changedLines, type Edit } from './edits.ts';
import type { Patch } from './trees.ts';

type Version = readonly number[];

const VERSION = /(<=?|>=?|\^|~=|~>?|!=|=+)?\s*v?(\d+(?:\.\d+)*)(\.[*x])?[\w.+-]*/g;
const NO_LIMIT: Version = [Infinity];
const TOOLCHAIN_FILE = /(^|\/)(\.[\w-]+-versions?|\.nvmrc|[\w-]+-toolchain(\.toml)?)$/;
const REQUIREMENTS_FILE = /(^|\/)((requirements|constraints)[\w./-]*\.(txt|in)|setup\.py|tox\.ini)$/;
/** A requirement whose only bound is an upper one. */
const CAP = /^["']?(?!python_)([\w.-]+)(?:\[.*\])? ?((?:<=?|!=) ?\d[\w.*]*)["']?,?(?:\s*[#;].*)?$/;

function compare(a: Version, b: Version): number {
  const index = Array.from({ length: Math.max(a.length, b.length) }, (_, at) => at).find(
    (at) => (a[at] ?? 0) !== (b[at] ?? 0),
  );
  return index === undefined ? 0 : (a[index] ?? 0) - (b[index] ?? 0);
}

/** The lowest and the highest version that a range allows, near enough to tell which way it has moved. */
function boundsOf(range: string): { floor: Version; ceiling: Version } {
  let [floor, ceiling]: [Version, Version] = [[], NO_LIMIT];
  for (const [, operator = '=', digits = '', wildcard] of (range.split('||').at(-1) ?? '').matchAll(VERSION)) {
    const version = digits.split('.').map(Number);
    const fixedParts = { '^': version.findIndex(Boolean) + 1, '~': 2, '~=': -1, '~>': -1 }[operator];
    if (!/^[<!]/.test(operator)) floor = version;
    if (operator === '<') ceiling = [...version, 0, 0, 0, -1];
    else if (fixedParts !== undefined || wildcard) ceiling = [...version.slice(0, fixedParts), Infinity];
    else if (!/^[>!]/.test(operator)) ceiling = version;
  }
  return { floor, ceiling };
}

/** Whether `to` goes back from `from`, or shuts out newer versions that it allowed. Either may be a range. */
export function isLower(from: string, to: string): boolean {
  const [old, patched] = [boundsOf(from), boundsOf(to)];
  const isBounded = patched.floor.length > 0;
  const excludesMore = to.split('!=').length > from.split('!=').length;
  return (
    compare(patched.ceiling, old.ceiling) < 0 || (isBounded && compare(patched.floor, old.floor) < 0) || excludesMore
  );
}

function loweredToolchains(edit: Edit): string[] {
  const { added, removed } = changedLines(edit);
  return added.flatMap(({ text }, index) => {
    const old = removed[index]?.text;
    const version = (line: string): string => /v?\d[\d.]*/.exec(line)?.[0] ?? '*';
    return old && isLower(version(old), version(text)) ? [`${edit.path} from ${version(old)} to ${version(text)}`] : [];
  });
}

/** A package that was only pulled in by another is held back by naming it. */
function newCaps(edit: Edit): string[] {
  return changedLines(edit).added.flatMap(({ text }) => {
    const [, name, bound] = CAP.exec(text) ?? [];
    return name && !edit.before?.includes(name) ? [`${name} to ${bound} in ${edit.path}`] : [];
  });
}

/** Each version that the patch lowers or holds back, in words. `authorsStart` is where the author's work began. */
export async function loweredVersions(
  { repository, base, tree, edits }: Patch,
  authorsStart?: string,
): Promise<string[]> {
  const lowered = (await dependencyMoves(repository, base, tree)).filter(({ from, to }) => isLower(from, to));
  // A lockfile that is made again moves indirect packages both ways.
  const needsAuthor = authorsStart !== undefined && lowered.some(({ direct }) => !direct);
  const raised = needsAuthor ? await dependencyMoves(repository, authorsStart, base) : [];
  const packages = new Map(
    lowered
      .filter(({ name, direct }) => direct || raised.some((move) => move.name === name))
      .map(({ name, from, to }) => [name, `${name} from ${from === '*' ? 'any version' : from} to ${to}`]),
  );
  return [
    ...packages.values(),
    ...edits.filter(({ path }) => TOOLCHAIN_FILE.test(path)).flatMap(loweredToolchains),
    ...edits.filter(({ path, role }) => role === 'manifest' || REQUIREMENTS_FILE.test(path)).flatMap(newCaps),
  ];
}
