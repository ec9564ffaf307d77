import { z } from 'zod';
import type { FailureKind } from '../../src/domain/triage.ts';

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

/** How a checking command becomes the one that mends what it checks, over the same files with the same settings. */
const CHECK_TO_FIX: [check: RegExp, fix: (command: string) => string][] = [
  [
    /\bprettier\b.* (--check|-c|--list-different|-l)\b/,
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
  [
    /\b(gofmt|gofumpt|goimports) /,
    (line) => line.replace(/.*\b(gofmt|gofumpt|goimports)( [^|)`>]*).*/, '$1 -w$2').replace(/ -[ld]\b/g, ''),
  ],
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

function scriptsOf(packageJson: string | null): Record<string, string> {
  try {
    return z.object({ scripts: z.record(z.string(), z.string()) }).parse(JSON.parse(packageJson ?? '')).scripts;
  } catch {
    return {};
  }
}

function recipesOf(makefile: string | null): Record<string, string> {
  const rules = (makefile ?? '').matchAll(/^([\w-]+):(?!=)(.*)\n((?:\t.*\n?)*)/gm);
  return Object.fromEntries(
    [...rules].map(([, name, needs, recipe = '']) => [
      name,
      `make ${needs}\n${recipe.replace(/^\t[@-]*/gm, '').replaceAll('$$', '$')}`,
    ]),
  );
}

/** The simple commands that a script comes down to, through the package scripts and make targets that it calls. */
function expand(script: string, scripts: Record<string, string>, recipes: Record<string, string>): string[] {
  const lines = new Set<string>();
  function visit(text: string): void {
    for (const line of text
      .replaceAll('\\\n', ' ')
      .split(/\n|&&|\|\||;(?!$)/)
      .map((part) => part.trim())) {
      if (lines.has(line)) continue;
      lines.add(line);
      const [program = '', ...words] = line.split(/\s+/);
      if (program === 'make')
        for (const word of words) visit(Object.hasOwn(recipes, word) ? String(recipes[word]) : '');
      if (!/^(npm|pnpm|yarn|run-[sp]|npm-run-all)$/.test(program)) continue;
      for (const name of words.flatMap((word) => [`pre${word}`, word, `post${word}`]))
        visit(Object.hasOwn(scripts, name) ? String(scripts[name]) : '');
    }
  }
  visit(script);
  return [...lines];
}

/** The commands worth trying for a failure, the most exact first. */
export function fixerCommands({ kind, command, evidence, files, packageJson, makefile }: FixerContext): string[] {
  const commands: string[] = [];
  if (STYLE_KINDS.includes(kind)) {
    const scripts = scriptsOf(packageJson);
    const recipes = recipesOf(makefile);
    const derived = expand(command, scripts, recipes).flatMap(
      (line) => CHECK_TO_FIX.find(([check]) => check.test(line))?.[1](line) ?? [],
    );
    commands.push(...derived);
    // One finding can hide the next tool's, so that only all the fixers together make the check pass.
    if (derived.length > 1) commands.push(derived.join('; '));
    const fixing = (names: object): string[] => Object.keys(names).filter((name) => FIXING_NAME.test(name));
    commands.push(
      ...fixing(scripts).map((name) => `npm run ${name}`),
      ...fixing(recipes).map((name) => `make ${name}`),
    );
  }
  for (const [file, refresh] of Object.entries(LOCKFILE_REFRESH)) {
    const blamed = kind === 'dependency' || (kind !== 'test' && evidence.includes(file));
    if (blamed && files.has(file)) commands.push(refresh);
  }
  return [...new Set(commands)];
}
