import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { CheckSource } from '../../src/domain/plan.ts';
import { Project } from '../ecosystems/project.ts';
import { lfsObjectFile, listLfsFiles } from '../git/lfs.ts';
import type { Repository } from '../git/repository.ts';
import { walkSubmodules } from '../git/submodules.ts';
import { listTree, SUBMODULE_MODE, type TreeEntry } from '../git/trees.ts';
import { type Blueprint, blueprintOfManifests, blueprintOfWorkflow, withInstallAsCheck } from './blueprint.ts';
import { buildLayer, findLayer, type LayerOptions } from './build-layer.ts';
import { ignorePatterns } from './junk.ts';
import { installInputs, layerName } from './layer.ts';
import { openWorkspace } from './open-workspace.ts';
import { applyRewrites } from './rewrites.ts';
import { noCheckFailure } from './setup-failure.ts';
import { type Environment, SetupFailure } from './workspace.ts';

export interface PrepareOptions extends LayerOptions {
  /**
   * For a failure of the install itself. Only the toolchains are set up, and the install steps become the first
   * steps of the check, with the registries open to them.
   */
  installIsCheck?: boolean;
  /** The size to which the cache of installed environments is pruned. */
  maxCacheBytes?: number;
}

export const DEFAULT_CACHE_BYTES = 20 * 2 ** 30;
const MAX_LAYER_AGE_MS = 14 * 24 * 3_600_000;

async function readRevision(
  repository: Repository,
  revision: string,
): Promise<{ entries: TreeEntry[]; project: Project }> {
  const entries = await listTree(repository, revision);
  const files = entries.filter(({ mode }) => mode !== SUBMODULE_MODE).map(({ path }) => path);
  return { entries, project: new Project(repository, revision, files) };
}

/** A workflow is read once, at the commit, so that no patch can change it. Manifests are read at each revision. */
async function plannerFor(
  check: CheckSource,
  options: PrepareOptions,
): Promise<(project: Project) => Promise<Blueprint>> {
  const { repository, task, config } = options;
  if (check.kind !== 'workflow') return (project) => blueprintOfManifests(project, check, config);
  // The workflow reader is large, and a given command does not need it.
  const { planWorkflow } = await import('../ci/plan-workflow.ts');
  const plan = await planWorkflow(repository, task.commit, check);
  return (project) => blueprintOfWorkflow(project, plan, config);
}

async function missingSubmodules(repository: Repository, commit: string): Promise<string[]> {
  const missing = (await walkSubmodules(repository, commit)).filter(({ present }) => !present);
  return missing.map(
    ({ path }) => `The submodule ${path} is empty: it is on another host, private, or not checked out.`,
  );
}

async function prepareFrom(check: CheckSource, options: PrepareOptions, notes: string[] = []): Promise<Environment> {
  const { driver, repository, task, config, onProgress } = options;
  const { commit } = task;
  const { entries, project } = await readRevision(repository, commit);
  const planner = await plannerFor(check, options);
  const planFor = (revision: Project): Promise<Blueprint> =>
    options.installIsCheck ? planner(revision).then(withInstallAsCheck) : planner(revision);
  const blueprint = await planFor(project);
  if (blueprint.plan.steps.every(({ phase }) => phase === 'install') && check.kind === 'detect') throw noCheckFailure();

  const lfsFiles = await listLfsFiles(repository, commit, config.setup.lfs);
  const fetched = lfsFiles.filter(({ oid }) => existsSync(lfsObjectFile(repository.gitDir, oid)));
  const shared = layerName(task.repository, entries, blueprint, fetched);
  const found = await findLayer(shared, options, project, blueprint);
  const layer = found || task.trusted ? shared : `run-${randomUUID()}`;
  if (found) onProgress?.('Using the cached environment');
  const record = found ?? (await buildLayer(layer, options, project, blueprint));

  const differences = [
    ...notes,
    ...blueprint.plan.differences,
    ...record.differences,
    ...(await missingSubmodules(repository, commit)),
  ];
  const inputs = installInputs(entries, blueprint);
  const ignored = ignorePatterns(project.files);
  const environment: Environment = {
    repository,
    commit,
    plan: { ...applyRewrites(blueprint.plan, record.rewrites), differences: [...new Set(differences)] },
    cached: found !== null,
    async open(revision = commit) {
      const common = { ...options, environment, layer, revision, ignored };
      if (revision === commit) return openWorkspace(common);
      const changed = await readRevision(repository, revision);
      const reinstall = { project: changed.project, blueprint: await planFor(changed.project) };
      const same = installInputs(changed.entries, reinstall.blueprint) === inputs;
      return openWorkspace(same ? common : { ...common, reinstall });
    },
    async dispose() {
      if (layer !== shared) await driver.layers.remove(layer);
      // Pruning waits until now, so that a run never loses its own layer.
      if (!found)
        await driver.layers.prune({
          maxBytes: options.maxCacheBytes ?? DEFAULT_CACHE_BYTES,
          maxAgeMs: MAX_LAYER_AGE_MS,
        });
    },
  };
  return environment;
}

/** Installs the task's commit, or finds it installed. Rejects with `SetupFailure` when it cannot be. */
export async function prepareEnvironment(options: PrepareOptions): Promise<Environment> {
  const { repository, task, config, onProgress } = options;
  const { check } = task;
  if (check.kind !== 'detect' || check.cwd || config.setup.test !== undefined) return prepareFrom(check, options);
  const { findMainTestJob } = await import('../ci/main-job.ts');
  const job = await findMainTestJob(repository, task.commit);
  if (!job) return prepareFrom(check, options);
  try {
    return await prepareFrom({ kind: 'workflow', ...job }, options);
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    const note = `The job "${job.job}" could not be set up, so the manifests were used: ${error.message}`;
    onProgress?.(note);
    return prepareFrom(check, options, [note]);
  }
}
