import { failuresOf } from '../../src/domain/check-run.ts';
import { checkBaseChecks } from './checks/base-checks.ts';
import { checkCanary } from './checks/canary.ts';
import { checkTrailingFailure } from './checks/chain.ts';
import { checkLeftovers } from './checks/leftovers.ts';
import { checkLostTests } from './checks/lost-tests.ts';
import { checkNewFailures } from './checks/new-failures.ts';
import { checkRepeats } from './checks/repeats.ts';
import { findEvidence } from './checks/targets.ts';
import type { Evidence } from './evidence.ts';
import { describeFailure, failedToBuild } from './failure-text.ts';
import { type Finding, refuse, refuses, review } from './findings.ts';
import { raiseFlags } from './flags/registry.ts';
import { failedTests, isRed, passed, statesIn, type Trial } from './trial.ts';

export interface Examination {
  findings: Finding[];
  evidence: Evidence;
}

/** A check that fails with no test result to go by, or never ends, leaves nothing more to examine. */
async function checkOutright({ lab, patch, before, after }: Trial): Promise<Finding[]> {
  if (passed(after) || (after.tests.length > 0 && !after.timedOut)) return [];
  if (!passed(before)) {
    const broken = failedToBuild(after) && !failedToBuild(before);
    return [refuse(`${broken ? 'The patch breaks the build' : 'The failure remains'}: ${describeFailure(after)}.`)];
  }
  const mayBeFlaky = !after.timedOut && !failedToBuild(after);
  if (mayBeFlaky && passed(await lab.run({ phase: 'retry', side: 'patched', tree: patch.tree }))) {
    return [
      review(
        `With the patch the check failed once and then passed: ${describeFailure(after)}. Find out which is chance.`,
      ),
    ];
  }
  return [refuse(`The check passes without the patch and fails with it: ${describeFailure(after)}.`)];
}

/** Whether the base failed in a command that is no test, and the patched tree gets past it. */
function mendsCommand(trial: Trial): boolean {
  const { before, after } = trial;
  if (passed(before) || failedTests(trial).length > 0) return false;
  const reachesTests = after.tests.length > 0 && before.tests.every((test) => test.status === 'unloadable');
  return passed(after) || after.command !== before.command || reachesTests;
}

/** Puts a patch through every check, cheapest first, and stops as soon as one refuses it. */
export async function examine(trial: Trial): Promise<Examination> {
  const { before, after } = trial;
  const findings = await checkOutright(trial);
  const unproven = { findings, evidence: { targets: [] } };
  if (findings.length > 0) return unproven;

  const lost = checkLostTests(trial);
  findings.push(...lost.findings);
  if (refuses(findings)) return unproven;

  const newFailures = await checkNewFailures(trial);
  findings.push(...newFailures.findings);
  if (refuses(findings)) return unproven;

  const { findings: doubts, ...evidence } = await findEvidence(trial, mendsCommand(trial));
  const hasEvidence = evidence.targets.length > 0 || evidence.command !== undefined;
  const stateBefore = statesIn(before);
  const leftovers = failuresOf(after).filter((test) => isRed(stateBefore(test)));
  findings.push(...doubts, ...(await checkLeftovers(trial, [...leftovers, ...newFailures.inherited], evidence)));
  if (!passed(after) && failuresOf(after).length === 0) {
    findings.push(
      hasEvidence
        ? await checkTrailingFailure(trial)
        : refuse(`The check fails with the patch: ${describeFailure(after)}.`),
    );
  }
  if (refuses(findings)) return { findings, evidence };
  if (!hasEvidence && !doubts.some((doubt) => doubt.weight === 'review')) {
    findings.push(review('No test shows what the patch changes. Add one that fails without it and passes with it.'));
  }

  if (hasEvidence) findings.push(...(await checkRepeats(trial, evidence)));
  if (refuses(findings)) return { findings, evidence };

  const flags = await raiseFlags(trial, evidence);
  const baseChecks = await checkBaseChecks(trial, evidence, lost.missing);
  findings.push(...baseChecks.findings);
  if (!refuses(findings)) {
    const corroborated = baseChecks.failureRemains || flags.some((flag) => flag.tampers);
    findings.push(...(await checkCanary(trial, evidence, corroborated)));
  }
  return { findings: [...findings, ...flags.map((flag) => review(flag.text))], evidence };
}
