import type { Findings, Gatherer, Inquiry } from '../gatherer.ts';
import { detect, probesFor } from '../languages.ts';

async function gather(inquiry: Inquiry): Promise<Findings> {
  const [detector] = probesFor(inquiry).flatMap((probes) => probes.sanitizer ?? []);
  // Where the project's own build has the sanitizer, the failure's output is the report.
  return detector && !detector.reportIn(inquiry.run.output) ? detect(inquiry, detector, 1, 1600) : {};
}

/** The report of AddressSanitizer and the undefined-behaviour sanitizer, for C and C++. */
export const sanitizer: Gatherer = {
  name: 'sanitizer',
  symptoms: ['failure', 'intermittent'],
  timeShare: 1,
  gather,
};
