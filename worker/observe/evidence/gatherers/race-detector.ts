import type { Findings, Gatherer, Inquiry } from '../gatherer.ts';
import { detect, probesFor } from '../languages.ts';

const TRIES = 3;

async function gather(inquiry: Inquiry): Promise<Findings> {
  const [detector] = probesFor(inquiry).flatMap((probes) => probes.raceDetector ?? []);
  return detector ? detect(inquiry, detector, TRIES, 1400) : {};
}

/** The first data race that Go's detector or ThreadSanitizer sees. */
export const raceDetector: Gatherer = { name: 'race detector', symptoms: ['intermittent'], timeShare: 0.8, gather };
