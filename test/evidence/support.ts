import { failuresOf } from '../../src/domain/check-run.ts';
import { gatherEvidence } from '../../worker/observe/evidence/gather.ts';
import { runCheck } from '../../worker/observe/runners/run-check.ts';
import { triageText } from '../../worker/replay/log/triage.ts';
import { environmentOf } from '../support/environment.ts';

export async function inWorkspace(files, command, use) {
  const workspace = await (await environmentOf(files, { command })).open();
  try {
    return await use(workspace);
  } finally {
    await workspace.close();
  }
}

export function evidenceFor(workspace, run, options = {}) {
  const failure = { run, failures: failuresOf(run), triage: triageText(run.output) };
  return gatherEvidence({ workspace, ...failure, timeoutMs: 60_000, runtime: true, ...options });
}

/** Runs the command once, and gathers the evidence of its failure. */
export function evidenceOf(files, command, { timeoutMs = 60_000, ...options } = {}) {
  return inWorkspace(files, command, async (workspace) =>
    evidenceFor(workspace, await runCheck(workspace, { timeoutMs }), { timeoutMs, ...options }),
  );
}
