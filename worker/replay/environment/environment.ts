import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { lfsObjectFile, listLfsFiles } from '../../code/git/lfs.ts';
import type { Repository } from '../../code/git/repository.ts';
import { walkSubmodules } from '../../code/git/submodules.ts';
import { listTree, SUBMODULE_MODE, type TreeEntry } from '../../code/git/trees.ts';
import { Project } from '../../languages/parts/project.ts';
import type { Blueprint } from './blueprint.ts';
import { buildLayer, findLayer, type LayerOptions } from './build-layer.ts';
import { ignorePatterns } from './junk.ts';
import { installInputs, type LayerRecord, layerName } from './layer.ts';
import { openWorkspace } from './open-workspace.ts';
import { runJob } from './run-job.ts';
import type { Environment } from './workspace.ts';

const DEFAULT_CACHE_BYTES = 20 * 2 ** 30;
const MAX_LAYER_AGE_MS = 14 * 24 * 3_600_000;

/** Plans a revision. */
export type Planner = (project: Project) => Promise<Blueprint>;

/** One way to set up the task's commit. */
export interface Candidate {
  planner: Planner;
  entries: TreeEntry[];
  project: Project;
  blueprint: Blueprint;
  /** Its name in the cache. */
  layer: string;
}

async function planRevision(
  repository: Repository,
  revision: string,
  planner: Planner,
): Promise<Omit<Candidate, 'layer'>> {
  const entries = await listTree(repository, revision);
  const files = entries.filter(({ mode }) => mode !== SUBMODULE_MODE).map(({ path }) => path);
  const project = new Project(repository, revision, files);
  return { planner, entries, project, blueprint: await planner(project) };
}

/** Candidates with different `variant`s never share a layer. */
export async function candidateOf(planner: Planner, options: LayerOptions, variant = ''): Promise<Candidate> {
  const { repository, task, config } = options;
  const planned = await planRevision(repository, task.commit, planner);
  const lfsFiles = await listLfsFiles(repository, task.commit, config.setup.lfs);
  const fetched = lfsFiles.filter(({ oid }) => existsSync(lfsObjectFile(repository.gitDir, oid)));
  return { ...planned, layer: layerName(task.repository, planned.entries, planned.blueprint, [fetched, variant]) };
}

async function missingSubmodules(repository: Repository, commit: string): Promise<string[]> {
  const missing = (await walkSubmodules(repository, commit)).filter(({ present }) => !present);
  return missing.map(
    ({ path }) => `The submodule ${path} is empty: it is on another host, private, or not checked out.`,
  );
}

async function environmentOn(
  candidate: Candidate,
  record: LayerRecord,
  cached: boolean,
  options: LayerOptions,
): Promise<Environment> {
  const { driver, repository, task, maxCacheBytes = DEFAULT_CACHE_BYTES } = options;
  const { planner, entries, project, blueprint, layer } = candidate;
  const { commit } = task;
  const differences = [
    ...blueprint.plan.differences,
    ...record.differences,
    ...(await missingSubmodules(repository, commit)),
  ];
  const inputs = installInputs(entries, blueprint);
  const ignored = ignorePatterns(project.files);
  const environment: Environment = {
    repository,
    commit,
    plan: { ...blueprint.plan, differences: [...new Set(differences)] },
    cached,
    job: task.check.kind === 'workflow' ? task.check : null,
    runJob: (revision, given) => runJob(environment, revision, given),
    async open(revision = commit) {
      const common = { ...options, environment, layer, revision, ignored };
      if (revision === commit) return openWorkspace(common);
      const reinstall = await planRevision(repository, revision, planner);
      const same = installInputs(reinstall.entries, reinstall.blueprint) === inputs;
      return openWorkspace(same ? common : { ...common, reinstall });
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
  const record = await findLayer(candidate.layer, options, candidate.project, candidate.blueprint);
  if (!record) return null;
  options.onProgress?.('Using the cached environment');
  return environmentOn(candidate, record, true, options);
}

/** A fork's layer is its own, and goes with its run. `notes` are kept among the layer's differences. */
export async function buildEnvironment(
  candidate: Candidate,
  options: LayerOptions,
  notes: string[] = [],
): Promise<Environment> {
  const layer = options.task.trusted ? candidate.layer : `run-${randomUUID()}`;
  const record = await buildLayer(layer, options, candidate.project, candidate.blueprint, notes);
  return environmentOn({ ...candidate, layer }, record, false, options);
}
