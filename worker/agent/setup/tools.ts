import { z } from 'zod';
import { type Recipe, recipeSchema } from '../../../src/domain/recipe.ts';
import { clip } from '../../../src/domain/text.ts';
import { setUpJob } from '../../replay/control/set-up.ts';
import type { Environment } from '../../replay/environment/workspace.ts';
import { type OpenRun, runAndKeep } from '../../replay/reproduce/first-run.ts';
import type { Tool, ToolResult } from '../tools/tool.ts';
import { type Bench, objectionTo, optionsAt } from './trial.ts';

export const MOST_TRIALS = 4;
const SHELL_MS = 120_000;
const MOST_CHARACTERS = 6000;

const shellInput = z.object({ command: z.string() });

/** A sandbox to look around in. Nothing that is done there counts, or is kept. */
export function createScratchShell({ options, goodCommit }: Bench): Tool<z.infer<typeof shellInput>> {
  let environment: Environment | undefined;
  let opened: OpenRun | undefined;
  return {
    name: 'shell',
    description:
      'Run a bash command in a scratch copy of the failed job, with the package registries. Nothing is kept.',
    input: shellInput,

    async run({ command }): Promise<ToolResult> {
      environment ??= await setUpJob(optionsAt(options, goodCommit, null));
      opened ??= await runAndKeep(environment, options.timeoutMs);
      const step = { phase: 'check' as const, run: command, cwd: '.', env: {}, shell: 'bash {0}' };
      const { output, exitCode } = await opened.workspace.runStep(step, { timeoutMs: SHELL_MS, registries: true });
      return { output: `${clip(output.trimEnd(), MOST_CHARACTERS)}\n[exit ${exitCode}]` };
    },

    async close(): Promise<void> {
      await opened?.workspace.close();
      await environment?.dispose();
    },
  };
}

export function createTryRecipeTool(bench: Bench, onAccepted: (recipe: Recipe) => void): Tool<Recipe> {
  let trials = 0;
  return {
    name: 'try_recipe',
    description: 'Run the whole job afresh with this recipe. Give all of it each time.',
    input: recipeSchema,

    async run(recipe: Recipe): Promise<ToolResult> {
      trials += 1;
      bench.options.onProgress?.(`Trying the set-up agent's recipe ${trials}`);
      const objection = await objectionTo(recipe, bench);
      if (objection === null) {
        onAccepted(recipe);
        return { output: 'Accepted.', stop: { ending: 'proven', reason: 'The recipe was accepted.' } };
      }
      const output = `Rejected. ${objection}`;
      bench.options.onProgress?.(output.split('\n', 1).join(''));
      return { output, ...(trials >= MOST_TRIALS && { stop: { ending: 'limit', reason: output } }) };
    },
  };
}
