import { type Recipe, withRecipe } from '../../../src/domain/recipe.ts';
import { type PrepareOptions, prepareEnvironment } from '../environment/prepare.ts';
import { type Environment, SetupFailure } from '../environment/workspace.ts';
import { storedRecipe } from './recipes.ts';

export interface SetUpOptions extends PrepareOptions {
  /** Holds control runs and recipes. Without one, none is kept between runs. */
  cacheFolder?: string;
  /** Takes the place of the stored recipe. Null is for none at all. */
  recipe?: Recipe | null;
}

/** A model's commands and variables never meet a private registry's credentials. */
function applying(recipe: Recipe, options: SetUpOptions): SetUpOptions {
  const isInert = recipe.beforeInstall.length + recipe.afterInstall.length + Object.keys(recipe.env).length === 0;
  const task = isInert ? options.task : { ...options.task, registryCredentials: false };
  return { ...options, task, config: withRecipe(options.config, recipe) };
}

export async function recipeFor(options: SetUpOptions): Promise<Recipe | null> {
  return options.recipe === undefined ? storedRecipe(options) : options.recipe;
}

/**
 * Sets the task's job up, with its recipe if it has one. An install that fails becomes part of the check, since it may
 * be the very failure to repair; whose it is, the comparison with CI's log and the control run decides.
 */
export async function setUpJob(given: SetUpOptions): Promise<Environment> {
  const recipe = await recipeFor(given);
  const options = recipe ? applying(recipe, given) : given;
  try {
    return await prepareEnvironment(options);
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    return prepareEnvironment({ ...options, installIsCheck: true }).catch(() => Promise.reject(error));
  }
}
