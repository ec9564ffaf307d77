import type { ActionCall, ActionTable, StandIn } from './action.ts';
import { COMMAND_ACTIONS } from './command-actions.ts';
import { SETUP_ACTIONS } from './setup-actions.ts';

const ACTIONS: ActionTable = { ...SETUP_ACTIONS, ...COMMAND_ACTIONS };

export const PUBLISHES = 'It deploys, publishes, pushes or uploads.';
export const NEEDS_ARTIFACT = "It downloads another job's artifact.";

/** Kinds of action whose absence does not change the job's result. */
const HARMLESS: [RegExp, string][] = [
  [/cache/, 'Caches only save time.'],
  [/upload|publish|deploy|release|codecov|coveralls|pages|push|login|comment|auto-commit|create-pull/, PUBLISHES],
  [/harden-runner|wrapper-validation|matcher|report|annotat|slack|notify/, 'It only serves the CI system.'],
];

/** What to do in place of the action `name`, or why it is skipped. */
export async function standInFor(name: string, call: ActionCall): Promise<StandIn & { skipped?: string }> {
  const known = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (known) return known(call);
  if (name.includes('download-artifact')) {
    return { skipped: NEEDS_ARTIFACT, difference: 'The files that it downloads are missing.' };
  }
  const reason = HARMLESS.find(([pattern]) => pattern.test(name))?.[1];
  if (reason) return { skipped: reason, outputs: name.includes('cache') ? {} : undefined };
  return {
    skipped: `The action ${name} has no stand-in.`,
    difference: `Whatever ${name} sets up or checks is missing.`,
  };
}
