import { z } from 'zod';
import { splitStatements } from './commands.ts';

/** The commands that a folder has given names to. */
export interface NamedCommands {
  scripts: Record<string, string>;
  recipes: Record<string, string>;
}

function scriptsOf(packageJson: string): Record<string, string> {
  try {
    return z.object({ scripts: z.record(z.string(), z.string()) }).parse(JSON.parse(packageJson)).scripts;
  } catch {
    return {};
  }
}

function recipesOf(makefile: string): Record<string, string> {
  const rules = makefile.replaceAll('$(MAKE)', 'make').matchAll(/^([\w-]+):(?!=)(.*)\n((?:\t.*\n?)*)/gm);
  return Object.fromEntries(
    [...rules].map(([, name, needs, recipe = '']) => [
      name,
      `make ${needs}\n${recipe.replace(/^\t[@-]*/gm, '').replaceAll('$$', '$')}`,
    ]),
  );
}

export function namedCommands(packageJson: string | null, makefile: string | null): NamedCommands {
  return { scripts: scriptsOf(packageJson ?? ''), recipes: recipesOf(makefile ?? '') };
}

/** Each command or pipeline of a script, on one line. */
export function simpleCommands(script: string): string[] {
  return splitStatements(script).map(({ text }) => text.replaceAll('\\\n', ' '));
}

/** The simple commands that a script comes down to, through the package scripts and make targets that it calls. */
export function expand(script: string, { scripts, recipes }: NamedCommands): string[] {
  const lines = new Set<string>();
  function visit(text: string): void {
    for (const line of simpleCommands(text)) {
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
