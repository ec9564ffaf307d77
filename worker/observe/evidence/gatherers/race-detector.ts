import { commandOf, isC, isGo, withGoFlags } from '../commands.ts';
import type { Findings, Gatherer, Inquiry } from '../gatherer.ts';
import { rebuiltWith, runUntil } from '../native.ts';
import { placesIn, sectionOf, tidy } from '../reports.ts';
import { stackLeads } from '../snapshots.ts';

const RACE = /WARNING: (DATA RACE|ThreadSanitizer)/;
/** What follows the two accesses says only who started each thread. */
const END_OF_ACCESSES = /^(Goroutine \d+ .* created at|={10}| {2}Thread T\d+ .*created by|SUMMARY)/;
const TRIES = 3;

async function gather(inquiry: Inquiry): Promise<Findings> {
  const go = isGo(inquiry);
  if (!go && !isC(inquiry)) return {};
  const flag = go ? '-race' : '-fsanitize=thread';
  const step = go ? withGoFlags(inquiry, inquiry.step, flag) : await rebuiltWith(inquiry, [flag, '-g']);
  const report = sectionOf(await runUntil(inquiry, step, RACE, TRIES), RACE, END_OF_ACCESSES);
  return {
    items: [{ heading: commandOf(inquiry.step, `built with ${flag}`), text: tidy(report), limit: 1400 }],
    leads: stackLeads(placesIn(report, inquiry.project), 'runtime'),
  };
}

/** The first data race that Go's detector or ThreadSanitizer sees. */
export const raceDetector: Gatherer = { name: 'race detector', symptoms: ['intermittent'], timeShare: 0.8, gather };
