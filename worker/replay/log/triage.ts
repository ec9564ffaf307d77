import { oneLine } from '../../../src/domain/text.ts';
import type { Triage } from '../../../src/domain/triage.ts';
import { classify } from './classify.ts';
import { errorsIn } from './errors.ts';
import { excerptOf } from './excerpt.ts';
import { failingTestsIn } from './failing-tests.ts';
import { locationsIn } from './locations.ts';
import { decode, LineSplitter } from './read-lines.ts';
import { messageOf } from './signals.ts';
import { signatureOf } from './signature.ts';
import { type ReadLog, StepReader } from './steps.ts';
import { weigh } from './weigh.ts';

const LONGEST_ERROR = 300;

function triage(log: ReadLog): Triage {
  const lines = weigh(log.steps);
  const { kind, reason, cause, runnerFault } = classify(log, lines);
  const failed = log.verdict !== 'passed' && (kind !== 'unknown' || log.verdict !== 'unstated');
  const errors = log.verdict === 'passed' ? [] : errorsIn(lines, kind);
  // Another CI system's job cannot be replayed from a workflow, so its log is all the evidence there is.
  const excerpt = excerptOf(lines, errors, log.foreign);
  const failingTests = failed ? failingTestsIn(log.steps.flatMap((step) => step.lines.map(({ text }) => text))) : [];
  const failedCommand = log.steps[0]?.command;
  return {
    kind,
    excerpt,
    failingTests,
    locations: log.verdict === 'passed' ? [] : locationsIn(excerpt, cause),
    reason,
    signature: signatureOf(kind, failingTests, lines),
    errors: errors.map(({ text }) => oneLine(messageOf(text), LONGEST_ERROR)),
    ...(log.verdict === 'passed' && { passed: true }),
    ...(runnerFault && { runnerFault }),
    ...(failedCommand && { failedCommand }),
    ...(log.checkedOutCommit && { checkedOutCommit: log.checkedOutCommit }),
  };
}

/** Finds the cause in a CI log, or in the plain output of a command. */
export function triageText(text: string): Triage {
  const reader = new StepReader();
  const splitter = new LineSplitter((line) => reader.read(line));
  splitter.write(text);
  splitter.end();
  return triage(reader.end());
}

/** The same for a stream of bytes, in bounded memory. Rejects with a `UsageError` past `LOG_LIMIT_BYTES`. */
export async function triageLog(chunks: AsyncIterable<Uint8Array>): Promise<Triage> {
  const reader = new StepReader();
  const splitter = new LineSplitter((line) => reader.read(line));
  for await (const text of decode(chunks)) splitter.write(text);
  splitter.end();
  return triage(reader.end());
}
