import { listSome } from '../../../src/domain/text.ts';

/** The difference that records development dependencies which set-up did without. */
export function leftOut(names: readonly string[], refused: readonly string[]): string {
  const cause = refused.length > 0 ? ` (${listSome(refused)} is not in AGENT_FIX_ALLOWED_HOSTS)` : '';
  return `The development dependency ${listSome(names)} could not be fetched${cause}, and was left out.`;
}
