import { matchRule } from './host-rules.ts';
import type { HostPolicy } from './proxy.ts';
import type { Registries } from './registries.ts';

/** Allows what the rules name, and the registries. A registry counts as named exactly, even below a wildcard. */
export function allowListed(rules: readonly string[], registries: Registries): HostPolicy {
  return async (target, lineage) => {
    const match = matchRule(rules, target);
    if (match === 'exact') return match;
    return (await registries.includes(`${target.host}:${target.port}`, lineage)) ? 'exact' : match;
  };
}
