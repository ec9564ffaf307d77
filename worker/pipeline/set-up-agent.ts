import { isDeepStrictEqual } from 'node:util';
import { repairEnvironment } from '../agent/setup/repair-environment.ts';
import { storedRecipe, storeRecipe } from '../replay/control/recipes.ts';
import { SetupFailure } from '../replay/environment/workspace.ts';
import { investigate, type OpenInvestigation } from './investigate.ts';
import { type Run, replayOptionsOf } from './run.ts';

/** Investigates, and where the job does not replay, lets the set-up agent try to make it and investigates again. */
export async function investigateWithSetUpAgent(run: Run): Promise<OpenInvestigation> {
  const model = run.services.models?.main;
  const { goodCommit } = run.task;
  if (!model || model.interactive || goodCommit === undefined || !run.config.agent.setup) return investigate(run);

  const first = await investigate(run).catch((error: unknown) => {
    if (error instanceof SetupFailure) return error;
    throw error;
  });
  const failure = first instanceof SetupFailure ? null : first;
  if (failure && failure.reproduction.outcome !== 'setup_failed') return failure;
  await failure?.close();

  const options = replayOptionsOf(run);
  const earlier = await storedRecipe(options);
  const problem = first instanceof SetupFailure ? first.message : first.reproduction.summary;
  const recipe = await repairEnvironment(run, model, { options, goodCommit, problem, earlier });
  if (recipe && !isDeepStrictEqual(recipe, earlier)) {
    await storeRecipe(options, recipe);
    return investigate(run, recipe);
  }
  if (first instanceof SetupFailure) throw first;
  return first;
}
