import type { FailureKind } from '../../../src/domain/triage.ts';
import { expand, namedCommands, simpleCommands } from '../../code/shell/named-commands.ts';
import type { CheckToFix } from '../../languages/parts/fixers.ts';
import { LANGUAGES } from '../../languages/registry.ts';
import { purposeOf } from '../workflow/phases.ts';

/** The folder that the failing step ran in. */
export interface FixerContext {
  kind: FailureKind;
  /** The failing step's script. */
  command: string;
  evidence: string;
  files: ReadonlySet<string>;
  packageJson: string | null;
  makefile: string | null;
}

const CHECK_TO_FIX: readonly CheckToFix[] = [
  ...LANGUAGES.flatMap(({ fixers }) => fixers.checks),
  [/\bpre-commit run\b/, (line) => line],
];
const LOCKFILE_REFRESH = LANGUAGES.flatMap(({ fixers }) => Object.entries(fixers.lockfiles));

const FIXING_NAME =
  /^(fix|fmt|format|prettier|prettify|(lint|format|fmt|prettier|eslint|style)[:_-](fix|write)|fix[:_-](lint|format|style|prettier|eslint))$/;
const STYLE_KINDS: readonly FailureKind[] = ['format', 'lint', 'unknown'];
const RUNTIME_KINDS: readonly FailureKind[] = ['test', 'crash', 'timeout'];

/** A step may install the tool that it then checks with, and a clean checkout lacks that. */
function preparesTools(line: string): boolean {
  return /^(export|source|\.) /.test(line) || purposeOf(line) === 'install';
}

function styleFixers({ kind, command, packageJson, makefile }: FixerContext): string[] {
  const named = namedCommands(packageJson, makefile);
  const derived = expand(command, named)
    .filter((line) => !preparesTools(line))
    .flatMap((line) => CHECK_TO_FIX.find(([check]) => check.test(line))?.[1](line) ?? []);
  const fixing = (names: object): string[] =>
    STYLE_KINDS.includes(kind) ? Object.keys(names).filter((name) => FIXING_NAME.test(name)) : [];
  const preparation = simpleCommands(command).filter(preparesTools);
  return [
    ...derived,
    // One finding can hide the next tool's, so that only all the fixers together make the check pass.
    ...(derived.length > 1 ? [derived.join('; ')] : []),
    ...fixing(named.scripts).map((name) => `npm run ${name}`),
    ...fixing(named.recipes).map((name) => `make ${name}`),
  ].map((fixer) => [...preparation, fixer].join('; '));
}

/** The commands worth trying for a failure, the most exact first. */
export function fixerCommands(context: FixerContext): string[] {
  const { kind, evidence, files } = context;
  // A linter's findings can read like a compiler's, so its fixing form is tried for those kinds too.
  const commands = RUNTIME_KINDS.includes(kind) ? [] : styleFixers(context);
  for (const [file, refresh] of LOCKFILE_REFRESH) {
    const blamed = kind === 'dependency' || (kind !== 'test' && evidence.includes(file));
    if (blamed && files.has(file)) commands.push(refresh);
  }
  return [...new Set(commands)];
}
