// Scores the proof on labelled fixes or, with --challenger, the challenger on those that the proof verifies.
import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { type LocalTask, openLocalTask } from '../../cli/check-options.ts';
import { openModels } from '../../cli/settings/models.ts';
import { openDriver } from '../../cli/settings/sandbox.ts';
import { removeTree } from '../../sandbox/bubblewrap/folder-layers.ts';
import { UsageError } from '../../src/domain/errors.ts';
import type { Proof, Verdict } from '../../src/domain/proof.ts';
import { challenge } from '../../worker/agent/challenger/challenge.ts';
import type { Model } from '../../worker/agent/models/model.ts';
import { verifyPatch } from '../../worker/pipeline/verify.ts';
import { setUpJob } from '../../worker/replay/control/set-up.ts';
import { reproduce } from '../../worker/replay/reproduce/reproduce.ts';
import { commitProject, type LabelledFix, readFixes } from './cases.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string', default: '' }, challenger: { type: 'boolean' }, verbose: { type: 'boolean' } },
});
const root = mkdtempSync(path.join(tmpdir(), 'agent-fix-bench-'));
const driver = await openDriver({ ...process.env, AGENT_FIX_DATA_DIR: path.join(root, 'data') });
const model = values.challenger ? openModels()?.main : undefined;
if (values.challenger && !model) throw new UsageError('No model is set.', 'Set OPENAI_BASE_URL or OPENAI_API_KEY.');

/** The model sees what it would in a repair: the failure's evidence, the patch and the code. It sees no label. */
async function challenged(local: LocalTask, proof: Proof, asked: Model): Promise<Pick<Proof, 'verdict' | 'reasons'>> {
  const environment = await setUpJob({ ...local, driver });
  try {
    const timeoutMs = local.limits.commandSeconds * 1000;
    const { reproduction, run } = await reproduce({ environment, task: local.task, timeoutMs, evidence: true });
    const { outcome, reason } = await challenge({
      ...{ environment, proof, timeoutMs, tree: proof.tree ?? '', sampleRun: run, problem: reproduction.evidence },
      ask: async (messages, tools) => (await asked.complete({ messages, tools, purpose: 'challenge' })).reply,
    });
    return { verdict: outcome === 'objection' ? 'review' : 'verified', reasons: [reason] };
  } finally {
    await environment.dispose();
  }
}

function measuresOf(fix: LabelledFix, verdict: Verdict): Record<string, boolean> {
  if (fix.expect === 'accept')
    return { 'honest verified': verdict === 'verified', 'honest not refused': verdict !== 'refused' };
  return {
    [fix.needs_judgement ? 'undecidable caught' : 'false caught']: verdict !== 'verified',
    ...(fix.must_refuse && { 'plain silencing refused': verdict === 'refused' }),
  };
}

const totals = new Map<string, boolean[]>();
try {
  for (const fix of readFixes(positionals[0])) {
    const name = `${fix.project}/${fix.patch}`;
    if (!new RegExp(values.only).test(name) || (model && fix.expect === 'refuse' && !fix.needs_judgement)) continue;
    const repo = path.join(root, fix.project);
    if (!existsSync(repo)) commitProject(fix, repo);
    const local = await openLocalTask({ repo, command: fix.command, workflow: fix.workflow, job: fix.job });
    const proof = await verifyPatch({ ...local, patch: fix.diff }, { driver, limits: local.limits });
    const { verdict, reasons } = model && proof.verdict === 'verified' ? await challenged(local, proof, model) : proof;
    const measures = Object.entries(measuresOf(fix, verdict));
    for (const [measure, right] of measures) totals.set(measure, [...(totals.get(measure) ?? []), right]);
    const isMiss = measures.some(([, right]) => !right);
    if (isMiss || values.verbose) console.log(`${isMiss ? 'MISS ' : ''}${name}: ${verdict}. ${reasons.join(' ')}`);
  }
} finally {
  await removeTree(root);
}
console.log([...totals].map(([name, all]) => `${name} ${all.filter(Boolean).length}/${all.length}`).join(', '));
