import { commandOf, isC } from '../commands.ts';
import type { Findings, Gatherer, Inquiry } from '../gatherer.ts';
import { rebuiltWith, runUntil } from '../native.ts';
import { placesIn, sectionOf, tidy } from '../reports.ts';
import { stackLeads } from '../snapshots.ts';

const FLAGS = ['-fsanitize=address,undefined', '-g', '-fno-omit-frame-pointer'];
const REPORT = /ERROR: AddressSanitizer|: runtime error: /;
const END_OF_REPORT = /^(SUMMARY: Address|Shadow bytes|AddressSanitizer can not)/;

async function gather(inquiry: Inquiry): Promise<Findings> {
  // Where the project's own build has the sanitizer, the failure's output is the report.
  if (!isC(inquiry) || REPORT.test(inquiry.run.output)) return {};
  const step = await rebuiltWith(inquiry, FLAGS);
  const env = { ...step.env, ASAN_OPTIONS: 'detect_leaks=0', CTEST_OUTPUT_ON_FAILURE: '1' };
  const output = await runUntil(inquiry, { ...step, env }, REPORT, 1);
  const undefinedBehaviour = [...new Set(output.match(/^.*: runtime error: .*$/gm))].slice(0, 3);
  const report = [...undefinedBehaviour, sectionOf(output, /ERROR: AddressSanitizer/, END_OF_REPORT)].join('\n');
  return {
    items: [{ heading: commandOf(inquiry.step, `built with ${FLAGS[0]}`), text: tidy(report), limit: 1600 }],
    leads: stackLeads(placesIn(report, inquiry.project), 'runtime'),
  };
}

/** The report of AddressSanitizer and the undefined-behaviour sanitizer, for C and C++. */
export const sanitizer: Gatherer = {
  name: 'sanitizer',
  symptoms: ['failure', 'intermittent'],
  timeShare: 1,
  gather,
};
