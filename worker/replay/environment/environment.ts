import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { Plan, Step } from '../../../src/domain/plan.ts';
import { lfsObjectFile, listLfsFiles } from '../../code/git/lfs.ts';
import type { Repository } from '../../code/git/repository.ts';
import { walkSubmodules } from '../../code/git/submodules.ts';
import { findCommit, listTree, SUBMODULE_MODE, type TreeEntry } from '../../code/git/trees.ts';
import { Project } from '../../languages/parts/project.ts';
import type { WorkflowJob } from '../workflow/plan-workflow.ts';
import type { Blueprint } from './blueprint.ts';
import { buildLayer, findLayer, type Layer } from './build-layer.ts';
import { installInputs, layerName } from './layer.ts';
import { openWorkspace } from './open-workspace.ts';
import { runJob } from './run-job.ts';
import type { LayerOptions, Revision } from './session.ts';
import type { Environment } from './workspace.ts';

const DEFAULT_CACHE_BYTES = 20 * 2 ** 30;
const MAX_LAYER_AGE_MS = 14 * 24 * 3_600_000;

/** Plans a revision. Given a commit, it takes that commit's own workflow instead of the task's. */
export type Planner = (project: Project, commit?: string) => Promise<Blueprint>;

interface PlannedRevision extends Revision {
  entries: TreeEntry[];
}

/** One way to set up the task's commit. */
export interface Candidate extends PlannedRevision {
  planner: Planner;
  job: WorkflowJob | null;
  /** Its name in the cache. */
  layer: string;
}

async function planRevision(
  repository: Repository,
  revision: string,
  planner: Planner,
  commit?: string,
): Promise<PlannedRevision> {
  const entries = await listTree(repository, revision);
  const files = entries.filter(({ mode }) => mode !== SUBMODULE_MODE).map(({ path }) => path);
  const project = new Project(repository, revision, files);
  return { revision, entries, project, blueprint: await planner(project, commit) };
}

/** Candidates with different `variant`s never share a layer. */
export async function candidateOf(
  planner: Planner,
  job: WorkflowJob | null,
  options: LayerOptions,
  variant = '',
): Promise<Candidate> {
  const { repository, task, config } = options;
  const planned = await planRevision(repository, task.commit, planner);
  const lfsFiles = await listLfsFiles(repository, task.commit, config.setup.lfs);
  const fetched = lfsFiles.filter(({ oid }) => existsSync(lfsObjectFile(repository.gitDir, oid)));
  return { ...planned, planner, job, layer: layerName(task, planned.entries, planned.blueprint, [fetched, variant]) };
}

async function missingSubmodules(repository: Repository, commit: string): Promise<string[]> {
  const missing = (await walkSubmodules(repository, commit)).filter(({ present }) => !present);
  return missing.map(
    ({ path }) => `The submodule ${path} is empty: it is on another host, private, or not checked out.`,
  );
}

/** The reproduction may set aside, in the environment's plan, a step that fails only here. */
function withSetAside(blueprint: Blueprint, { steps }: Plan): Blueprint {
  const isSetAside = ({ id, run }: Step): boolean =>
    steps.some((one) => one.continueOnError && one.id === id && one.run === run);
  const jobSteps = blueprint.jobSteps.map((step) => (isSetAside(step) ? { ...step, continueOnError: true } : step));
  return { ...blueprint, jobSteps };
}

async function environmentOn(
  candidate: Candidate,
  { record, isNew, begun: madeBy }: Layer,
  options: LayerOptions,
): Promise<Environment> {
  const { driver, repository, task, maxCacheBytes = DEFAULT_CACHE_BYTES } = options;
  const { planner, entries, blueprint, job, layer } = candidate;
  const { commit } = task;
  const cached = !isNew;
  let unspent = madeBy;
  const differences = [
    ...blueprint.plan.differences,
    ...record.differences,
    ...(await missingSubmodules(repository, commit)),
  ];
  const inputs = installInputs(entries, blueprint);
  const manifestsDiffer = (other: PlannedRevision): boolean => installInputs(other.entries, other.blueprint) !== inputs;
  const environment: Environment = {
    repository,
    commit,
    plan: { ...blueprint.plan, differences: [...new Set(differences)] },
    cached,
    job,
    async runJob(revision, given) {
      const named = (await findCommit(repository, revision)) ?? undefined;
      const planned = named === commit ? candidate : await planRevision(repository, revision, planner, named);
      const { asOf = task.asOf } = given;
      // The layer would still hold a dependency that the revision has dropped. Private ones can come from nowhere else.
      const fits = asOf === task.asOf && (!manifestsDiffer(planned) || task.registryCredentials === true);
      const dated = asOf === task.asOf ? options : { ...options, task: { ...task, asOf } };
      const spec = { ...planned, blueprint: withSetAside(planned.blueprint, environment.plan) };
      const begun = planned === candidate && fits ? unspent : undefined;
      // A later run is a repeat, and repeats every step.
      if (begun) unspent = undefined;
      const run = await runJob(
        environment,
        dated,
        fits ? { ...spec, layer, begun } : { ...spec, layer: undefined },
        given,
      );
      return { ...run, differences: [...new Set([...differences, ...run.differences])] };
    },
    async open(revision = commit) {
      const planned = revision === commit ? candidate : await planRevision(repository, revision, planner);
      return openWorkspace(environment, options, { ...planned, layer, manifestsDiffer: manifestsDiffer(planned) });
    },
    async dispose() {
      if (cached) return;
      if (!task.trusted) await driver.layers.remove(layer);
      // Pruning waits until now, so that a run never loses its own layer.
      await driver.layers.prune({ maxBytes: maxCacheBytes, maxAgeMs: MAX_LAYER_AGE_MS });
    },
  };
  return environment;
}

export async function findEnvironment(candidate: Candidate, options: LayerOptions): Promise<Environment | null> {
  const record = await findLayer(candidate.layer, options, candidate.project);
  if (!record) return null;
  options.onProgress?.('Using the cached environment');
  return environmentOn(candidate, { record, isNew: false }, options);
}

/** A fork's layer is its own, and goes with its run. `notes` are kept among the layer's differences. */
export async function buildEnvironment(
  candidate: Candidate,
  options: LayerOptions,
  notes: string[] = [],
): Promise<Environment> {
  const layer = options.task.trusted ? candidate.layer : `run-${randomUUID()}`;
  const built = await buildLayer(layer, options, candidate, notes);
  return environmentOn({ ...candidate, layer }, built, options);
}
