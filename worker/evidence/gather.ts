import type { CheckRun, TestResult } from '../../src/domain/check-run.ts';
import { clip } from '../../src/domain/text.ts';
import type { Triage } from '../../src/domain/triage.ts';
import type { Workspace } from '../workspace/workspace.ts';

export const MAX_EVIDENCE_LENGTH = 8000;

export interface EvidenceOptions {
  /** Still open, and built, from the run that failed. */
  workspace: Workspace;
  run: CheckRun;
  /** The tests to explain. Empty when only the exit status is known. */
  failures: readonly TestResult[];
  /** Of the run's output. */
  triage: Triage;
  timeoutMs: number;
  /** Whether the project may be run again to learn more. */
  runtime: boolean;
}

/** The failing command and the part of its output that shows the cause. */
export async function gatherEvidence({ run, triage }: EvidenceOptions): Promise<string> {
  const command = `$ ${clip(run.command, 1000)}\n`;
  return command + clip(triage.excerpt || run.output, MAX_EVIDENCE_LENGTH - command.length);
}
