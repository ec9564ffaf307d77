import type { Sandbox } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { resolveRevision } from '../../code/git/trees.ts';
import { isLockfile } from '../../languages/file-roles.ts';
import type { Project } from '../../languages/parts/project.ts';
import type { Blueprint } from './blueprint.ts';
import { WARM_TIMEOUT_MS } from './install.ts';
import { type LayerRecord, readRecord, writeRecord } from './layer.ts';
import { visibleRefs } from './refs.ts';
import { type Begun, failsJob, passedOver, runSteps, type StepRun } from './run-steps.ts';
import { type LayerOptions, type Revision, Session } from './session.ts';
import { isAncestor } from './store.ts';

const DAY_MS = 24 * 3_600_000;

async function usableRecord(
  sandbox: Sandbox,
  { repository, task }: LayerOptions,
  project: Project,
): Promise<LayerRecord | null> {
  const record = await readRecord(sandbox);
  if (!record) return null;
  // Without a lockfile CI gets each new release of a dependency, and one of those may be the failure.
  const maxAgeMs = project.files.some(isLockfile) ? 7 * DAY_MS : DAY_MS;
  if (Date.now() - record.createdAt > maxAgeMs) return null;
  // What a later commit built would show its code.
  const isLater = record.commit !== task.commit && (await isAncestor(repository, task.commit, record.commit));
  return isLater ? null : record;
}

/** Resolves to null when there is no such layer that is fit to use. */
export async function findLayer(layer: string, options: LayerOptions, project: Project): Promise<LayerRecord | null> {
  if (!(await options.driver.layers.has(layer))) return null;
  const sandbox = await options.driver.start({ layer });
  try {
    return await usableRecord(sandbox, options, project);
  } finally {
    await sandbox.close();
  }
}

/** Builds once, to fill download and compiler caches. A failure here may be the very bug, and is left to the check. */
async function warm(
  { runner, installer, installNetwork }: Session,
  { blueprint }: Revision,
  { onProgress }: LayerOptions,
): Promise<Begun> {
  await installer.warm(onProgress);
  const installed = runner.state;
  const steps = blueprint.plan.steps.filter(({ phase }) => phase === 'build');
  const runs = await runSteps(steps, {
    runner,
    perform: (step) => runner.run(step, { timeoutMs: WARM_TIMEOUT_MS }, installNetwork),
    among: blueprint.plan.steps,
    stopsAfter: failsJob,
    onProgress: (line) => onProgress?.(`Warming the caches. ${line}`),
  });
  const { state } = runner;
  runner.state = installed;
  return { runs: runs.slice(0, runs.findIndex(failsJob) + 1 || undefined), state };
}

/** A layer keeps no process, and a step that was cut short says nothing of the job. */
function beginsJob(runs: readonly StepRun[], { jobSteps }: Blueprint): boolean {
  const isNext = ({ id, run, phase }: Step, next?: Step): boolean =>
    next !== undefined && next.id === id && next.run === run && next.phase === phase;
  return runs.every(
    ({ step, result }, index) => isNext(step, jobSteps[index]) && !result.leftRunning && !result.killedBy,
  );
}

export interface Layer {
  record: LayerRecord;
  /** Whether this process made it. */
  isNew: boolean;
  /** The steps that made it, if a job can go on from them. */
  begun?: Begun;
}

/** Installs the unpatched commit, and saves the result as `layer`. */
export function buildLayer(
  layer: string,
  options: LayerOptions,
  own: Revision,
  notes: readonly string[],
): Promise<Layer> {
  const { repository, task } = options;
  return Session.open(options, { ...own, layer: undefined }, async (session) => {
    const { sandbox, worktree, runner } = session;
    const runs = await session.install();
    await worktree.claimEdits();
    const installMakes = (await worktree.products()).length > 0;
    const built = await warm(session, own, options);
    await worktree.claimCreated();
    const tree = await resolveRevision(repository, task.commit, 'tree');
    const begun = { ...built, runs: [...runs, ...built.runs] };
    // The next checkout undoes a build's changes to tracked files, which a later step may be there to find.
    const canGoOn = beginsJob(begun.runs, own.blueprint) && (await worktree.snapshot()) === tree;
    const record = await writeRecord(sandbox, {
      commit: task.commit,
      tree,
      refs: await visibleRefs(repository, task),
      createdAt: Date.now(),
      state: runner.state,
      footprint: worktree.footprint,
      products: await worktree.products(),
      installMakes,
      starters: runs.flatMap(({ step, result }) => (result.leftRunning && step.id ? [step.id] : [])),
      differences: [...notes, ...passedOver(runs), ...session.differences],
    });
    await sandbox.saveAs(layer);
    return { record, isNew: true, begun: canGoOn ? begun : undefined };
  });
}
