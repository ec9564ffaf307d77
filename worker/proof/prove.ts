import type { CheckRun } from '../../src/domain/check-run.ts';
import type { Proof } from '../../src/domain/proof.ts';
import { oneLine } from '../../src/domain/text.ts';
import type { FileChange, Repository } from '../code/git/repository.ts';
import { SetupFailure } from '../replay/environment/workspace.ts';
import { checkIntent, type History } from './checks/intent.ts';
import { examine } from './examine.ts';
import { createExecutor, type Executor, type ExecutorOptions } from './executor.ts';
import { groundsOf } from './grounds.ts';
import { changedTests, type Job, limitsOf, startTrial } from './job.ts';
import { type OtherJob, type Showing, withOtherJobs } from './other-jobs.ts';
import { readEdits } from './patch/edits.ts';
import { checkPolicy, type Policy } from './patch/policy.ts';
import type { Patch } from './patch/trees.ts';
import { decide, type Remark, refuse, refuses } from './remarks.ts';
import type { Trial } from './trial.ts';

export interface ProofRequest extends Job, Policy, ExecutorOptions, Pick<Trial, 'reported' | 'confirmed'> {
  /** A diff against the environment's commit. */
  patch: string | Uint8Array;
  /** A clean, whole run at the base, which saves making one. */
  before?: CheckRun;
  history?: History;
  /** The other jobs that these changed files would start in CI. */
  otherJobs?(changed: readonly string[]): Promise<OtherJob[]>;
  otherJobsMs?: number;
}

const OTHER_JOBS_MS = 5 * 60_000;

/** The proof of a patch that is turned away before any check has run on it. */
function refusal(baseCommit: string, tree: string | null, remarks: readonly Remark[]): Proof {
  return { ...decide(remarks, ''), baseCommit, tree, runs: [], tests: [] };
}

/** Applies a patch and enforces the policy, which takes no sandbox. Resolves to a proof only to refuse. */
export async function admit(
  repository: Repository,
  base: string,
  patch: string | Uint8Array,
  policy: Policy,
): Promise<{ tree: string; changes: FileChange[] } | Proof> {
  const applied = await repository.applyPatch(base, patch);
  if ('error' in applied) {
    const reason = `The patch does not apply to ${base.slice(0, 12)}: ${oneLine(applied.error, 400)}`;
    return refusal(base, null, [refuse(reason)]);
  }
  const changes = await repository.changes(base, applied.tree);
  const breaches = checkPolicy(changes, policy);
  return breaches.length > 0 ? refusal(base, applied.tree, breaches) : { tree: applied.tree, changes };
}

/** Puts the patch through the job that it was written for. */
export async function showOnJob(
  patch: Patch,
  executor: Executor,
  request: Pick<ProofRequest, 'before' | 'reported' | 'confirmed' | 'control' | 'history'>,
): Promise<Showing> {
  const { reported, confirmed, control, history = {} } = request;
  if (request.before) executor.record({ phase: 'before', side: 'base' }, request.before);
  const before = request.before ?? (await executor.job({ phase: 'before', side: 'base', tree: patch.base }));
  const after = await executor.job({ phase: 'after', side: 'patched', tree: patch.tree });
  const trial = await startTrial({ patch, executor, before, after, reported, confirmed, control });
  const { remarks, evidence } = await examine(trial);
  const fixesBase = [...evidence.targets, ...(evidence.command ? [evidence.command] : [])].some((one) => !one.brought);
  // That a patch undoes the work comes first among reasons of its weight.
  const intent = refuses(remarks) ? [] : await checkIntent(patch, history, fixesBase);
  return {
    remarks: [...intent, ...remarks, ...limitsOf(trial)],
    runs: executor.log,
    tests: changedTests(trial, evidence),
  };
}

export function conclude({ base, tree }: Pick<Patch, 'base' | 'tree'>, { remarks, runs, tests }: Showing): Proof {
  return { ...decide(remarks, groundsOf({ runs, tests })), baseCommit: base, tree, runs, tests };
}

/** Decides, with no model, whether a patch fixes a failure. docs/proof.md says what each verdict promises. */
export async function prove(request: ProofRequest): Promise<Proof> {
  const { environment, timeoutMs, onProgress, otherJobsMs: budgetMs = OTHER_JOBS_MS } = request;
  const { repository, commit: base, plan } = environment;
  const admitted = await admit(repository, base, request.patch, request);
  if ('verdict' in admitted) return admitted;

  const { tree, changes } = admitted;
  const patch = { repository, base, tree, edits: await readEdits(repository, { base, tree, plan }, changes) };
  const executor = createExecutor(environment, { timeoutMs, onProgress });
  let first: Showing;
  try {
    first = await showOnJob(patch, executor, request);
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    const { command, output, message } = error;
    const install = { phase: 'install', command, exitCode: 1, durationMs: 0, output: output.slice(-4000) };
    const reason = refuse(`With the patch, the project no longer installs. ${message}`);
    return { ...refusal(base, tree, [reason]), runs: [...executor.log, install] };
  } finally {
    await executor.close();
  }
  const changed = changes.flatMap(({ path, oldPath = path }) => [...new Set([oldPath, path])]);
  const others = refuses(first.remarks) ? [] : ((await request.otherJobs?.(changed)) ?? []);
  return conclude(patch, await withOtherJobs(first, others, patch, { timeoutMs, onProgress, budgetMs }));
}
