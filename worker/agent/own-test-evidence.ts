import { type CheckRun, failuresOf, neededRegistries } from '../../src/domain/check-run.ts';
import { gatherEvidence } from '../observe/evidence/gather.ts';
import { runCheck } from '../observe/runners/run-check.ts';
import type { Workspace } from '../replay/environment/workspace.ts';
import { triageText } from '../replay/log/triage.ts';
import { type AgentRun, commandTimeoutMs } from './run.ts';

/**
 * A report has no failing test to gather evidence on until the agent writes one. The function that this returns gives
 * that evidence for the first run in which such a test fails, and nothing for any other.
 */
export function ownTestEvidence(run: AgentRun, agents: Workspace): (checked: CheckRun) => Promise<string> {
  const { task, config, baseline, environment } = run;
  const known = new Set(baseline.tests.map(({ id }) => id));
  let isDue = task.issue !== undefined && config.agent.evidence;

  return async (checked) => {
    const only = failuresOf(checked).filter(({ id, status }) => status === 'failed' && !known.has(id));
    if (!isDue || only.length === 0) return '';
    isDue = false;
    const timeoutMs = commandTimeoutMs(run);
    const revision = await agents.snapshot();
    // Gathering may build with other flags, which must not stay in the agent's sandbox.
    const workspace = await environment.open(revision);
    try {
      const alone = await runCheck(workspace, { timeoutMs, only, registries: neededRegistries(baseline) });
      const failures = failuresOf(alone);
      if (failures.length === 0) return '';
      const failed = { run: { ...alone, tests: checked.tests }, failures, triage: triageText(alone.output) };
      return await gatherEvidence({ ...failed, workspace, revision, timeoutMs, runtime: true });
    } finally {
      await workspace.close();
    }
  };
}
