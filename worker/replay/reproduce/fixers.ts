import path from 'node:path/posix';
import type { Step } from '../../../src/domain/plan.ts';
import type { Reproduction } from '../../../src/domain/reproduction.ts';
import type { Environment } from '../environment/workspace.ts';
import { fixerCommands } from './fixer-commands.ts';

export interface FixerPatch {
  command: string;
  tree: string;
}

async function commandsFor(
  { repository, commit }: Environment,
  reproduction: Reproduction,
  cwd: string,
): Promise<string[]> {
  const read = (name: string): Promise<string | null> => repository.readFile(commit, path.join(cwd, name));
  const files = (await repository.listFiles(commit)).map((file) => path.relative(path.join('/', cwd), `/${file}`));
  const [packageJson, makefile] = await Promise.all([read('package.json'), read('Makefile')]);
  return fixerCommands({ ...reproduction, files: new Set(files), packageJson, makefile });
}

/** Many fixers exit non-zero after mending what they could, so only the files count. */
async function treeAfter(environment: Environment, step: Step, timeoutMs: number): Promise<string | null> {
  const workspace = await environment.open();
  try {
    const { killedBy } = await workspace.runStep(step, { timeoutMs, registries: true });
    return killedBy ? null : await workspace.snapshot();
  } finally {
    await workspace.close();
  }
}

/** First just the changes to files that the failure names, in case the others are none of its business; then all. */
async function candidates(
  { repository, commit }: Environment,
  tree: string,
  evidence: string,
  cwd: string,
): Promise<string[]> {
  const changed = (await repository.changes(commit, tree)).map((change) => change.path);
  if (changed.length === 0) return [];
  const named = changed.filter((file) => evidence.includes(path.relative(path.join('/', cwd), `/${file}`)));
  if (named.length === 0 || named.length === changed.length) return [tree];
  const patch = await repository.git([
    '--literal-pathspecs',
    'diff-tree',
    '-p',
    '--binary',
    commit,
    tree,
    '--',
    ...named,
  ]);
  const narrowed = await repository.applyPatch(commit, patch);
  return 'tree' in narrowed ? [narrowed.tree, tree] : [tree];
}

/** What the project's own fixers make of the commit, each from a clean checkout. None of it is proven yet. */
export async function* fixerPatches(
  environment: Environment,
  reproduction: Reproduction,
  timeoutMs: number,
): AsyncGenerator<FixerPatch> {
  const failed = environment.plan.steps.findLast((step) => step.run === reproduction.command);
  const entered = /^\s*cd ([\w@.][\w@./-]*) *(?:&&|;|\n)/.exec(reproduction.command)?.[1];
  const cwd = path.join(failed?.cwd ?? '.', entered ?? '.');
  const seen = new Set<string>();
  for (const command of await commandsFor(environment, reproduction, cwd)) {
    // A command taken from a package script expects the package's programs on PATH.
    const run = `set +e\nPATH="$PWD/node_modules/.bin:$PATH"\n${command}`;
    const fixed = await treeAfter(environment, { phase: 'check', run, cwd, env: failed?.env ?? {} }, timeoutMs);
    for (const tree of fixed ? await candidates(environment, fixed, reproduction.evidence, cwd) : []) {
      if (!seen.has(tree)) yield { command, tree };
      seen.add(tree);
    }
  }
}
