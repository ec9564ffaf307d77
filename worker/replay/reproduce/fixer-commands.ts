import type { FailureKind } from '../../../src/domain/triage.ts';
import { expand, namedCommands, simpleCommands } from '../../code/shell/named-commands.ts';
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

/** Go's formatters exit with 0 whatever they find, so a check wraps them in a test or a pipe. */
function goFormatter(line: string): string {
  const [, program, given = ''] = /\b(gofmt|gofumpt|goimports)( -[^|)`>"]*)/.exec(line) ?? [];
  const words = given.replace(/ -[ldw]\b| 2$/g, '').trimEnd();
  const isPlain = /^( -\S+)*( [\w.][\w.*/-]*)+$/.test(words);
  return `${program} -w${isPlain ? words : `${/^( -s)?/.exec(words)?.[0]} .`}`;
}

/** How a checking command becomes the one that mends what it checks, over the same files with the same settings. */
const CHECK_TO_FIX: [check: RegExp, fix: (command: string) => string][] = [
  [
    /\bprettier\b.* (--check|-c|--list-different|-l|--write)\b/,
    (line) => line.replace(/ (--check|-c|--list-different|-l)\b/, ' --write'),
  ],
  [/\bbiome (ci|check|lint|format)\b/, (line) => `${line.replace('biome ci', 'biome check')} --write`],
  [/(^|[ /])(eslint|stylelint|standard|xo|oxlint|golangci-lint run)( |$)/, (line) => `${line} --fix`],
  [
    /\b(ruff format|black|isort|cargo( \+\S+)? fmt|rustfmt)\b/,
    (line) => line.replace(/ (--check(-only)?|--diff|-c)\b/g, ''),
  ],
  [/\bruff (?!format)/, (line) => `${line.replace(/ --(no-fix|diff)\b/g, '')} --fix`],
  [
    /\bcargo( \+\S+)? clippy\b/,
    (line) => line.replace('clippy', 'clippy --fix --allow-dirty --allow-no-vcs').replace(/ (-D|--deny) ?warnings/, ''),
  ],
  [/\bclang-format\b.* (--dry-run|-n)\b/, (line) => line.replace(/ (--dry-run|-n)\b/, ' -i').replace(/ --?Werror/, '')],
  [/\b(gofmt|gofumpt|goimports) -/, goFormatter],
  [
    /\bspotless(:check|Check)\b/,
    (line) => line.replace('spotless:check', 'spotless:apply').replace('spotlessCheck', 'spotlessApply'),
  ],
  [/\bpre-commit run\b|\bgo mod tidy\b/, (line) => line.replace(' -diff', '')],
];

const LOCKFILE_REFRESH: Record<string, string> = {
  'package-lock.json': 'npm install --package-lock-only --ignore-scripts --no-audit',
  'pnpm-lock.yaml': 'pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts',
  'yarn.lock': 'YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install',
  'uv.lock': 'uv lock',
  'poetry.lock': 'poetry lock --no-update || poetry lock',
  'Cargo.lock': 'cargo update --workspace',
  'go.mod': 'go mod tidy',
};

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
  for (const [file, refresh] of Object.entries(LOCKFILE_REFRESH)) {
    const blamed = kind === 'dependency' || (kind !== 'test' && evidence.includes(file));
    if (blamed && files.has(file)) commands.push(refresh);
  }
  return [...new Set(commands)];
}
