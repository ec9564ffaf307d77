import { eventsOf, type TraceEvent } from '../domain/events.ts';
import type { Proof } from '../domain/proof.ts';
import type { RootCause } from '../domain/root-cause.ts';
import { attemptsOf } from './attempts.ts';

/** A patch that the proof did not refuse. */
export interface Candidate {
  proof: Proof;
  /** The name of the patch's blob. */
  patch: string;
  rootCause: RootCause;
}

/** The latest word on a tree: the challenger may have lowered an earlier one. */
export function proofOf(events: readonly TraceEvent[], tree: string): { proof: Proof; patch: string } | undefined {
  return eventsOf(events, 'proof.finished').findLast(({ proof }) => proof.tree === tree);
}

/** Each attempt's last candidate, unless the agent went on to find that there is nothing to fix. */
export function candidatesOf(events: readonly TraceEvent[]): Candidate[] {
  return attemptsOf(events).flatMap(({ events: own, finished }) => {
    if (finished?.ending === 'needs_info' || finished?.ending === 'not_reproduced') return [];
    const explained = eventsOf(own, 'cause.explained').at(-1);
    const proven = explained && proofOf(events, explained.tree);
    return explained && proven ? [{ proof: proven.proof, patch: proven.patch, rootCause: explained.rootCause }] : [];
  });
}
