import { parseUses } from '../legs.ts';
import type { ActionCall, StandIn } from './action.ts';
import { SETUP_ACTIONS } from './setup-actions.ts';

/** The actions that talk to the runner's own services, which a sandbox does not have. */
const RUNNER_SERVICES = new Map<string, 'checkout' | 'cache' | 'upload' | 'download'>([
  ['actions/checkout', 'checkout'],
  ['actions/cache', 'cache'],
  ['actions/cache/restore', 'cache'],
  ['actions/cache/save', 'cache'],
  ['swatinem/rust-cache', 'cache'],
  ['actions/upload-artifact', 'upload'],
  ['actions/download-artifact', 'download'],
]);

function nameOf(uses: string): string {
  return uses.replace(/\/?@.*/, '').toLowerCase();
}

export function runnerServiceOf(uses: string): 'checkout' | 'cache' | 'upload' | 'download' | undefined {
  return RUNNER_SERVICES.get(nameOf(uses));
}

export function hasStandIn(uses: string): boolean {
  return Object.hasOwn(SETUP_ACTIONS, nameOf(uses));
}

export async function standInFor(
  uses: string,
  given: Readonly<Record<string, string>>,
  readFile: ActionCall['readFile'],
): Promise<StandIn> {
  const inputs = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== ''));
  const describe = hasStandIn(uses) ? SETUP_ACTIONS[nameOf(uses)] : undefined;
  return describe?.({ inputs, ref: parseUses(uses)?.ref ?? '', readFile }) ?? {};
}
