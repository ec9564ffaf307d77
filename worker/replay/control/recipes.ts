import path from 'node:path';
import { type Recipe, recipeSchema } from '../../../src/domain/recipe.ts';
import type { Task } from '../../../src/domain/task.ts';
import { openRecords, type Records } from './records.ts';

const KEPT_MS = 180 * 24 * 3_600_000;

interface Place {
  task: Task;
  /** Without one, nothing is kept between runs. */
  cacheFolder?: string;
}

function recipesIn(cacheFolder: string): Records<Recipe> {
  return openRecords(path.join(cacheFolder, 'recipes'), recipeSchema, KEPT_MS);
}

/** Names one job of one repository, whatever event started it. */
export function jobKey({ repository, repositoryId, check }: Task): unknown {
  return [repositoryId ?? repository, check.kind === 'workflow' ? [check.path, check.job] : check];
}

/** The recipe that an earlier run proved for this job. */
export async function storedRecipe({ task, cacheFolder }: Place): Promise<Recipe | null> {
  return cacheFolder === undefined ? null : recipesIn(cacheFolder).read(jobKey(task));
}

/** A fork's code has a say in what the model writes, so a fork's recipe serves its own run only. */
export async function storeRecipe({ task, cacheFolder }: Place, recipe: Recipe): Promise<void> {
  if (cacheFolder !== undefined && task.trusted) await recipesIn(cacheFolder).write(jobKey(task), recipe);
}
