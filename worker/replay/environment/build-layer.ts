import { createReadStream, existsSync } from 'node:fs';
import { CHECKOUT, type Sandbox, type SandboxDriver } from '../../../sandbox/sandbox.ts';
import type { Config } from '../../../src/domain/config.ts';
import type { Task } from '../../../src/domain/task.ts';
import { lfsObjectFile, listLfsFiles } from '../../code/git/lfs.ts';
import type { Repository } from '../../code/git/repository.ts';
import type { Project } from '../../languages/parts/project.ts';
import { EMPTY_STEP_STATE } from '../workflow/step-state.ts';
import type { Blueprint } from './blueprint.ts';
import type { CiSources } from './ci-sources.ts';
import { openImage } from './image.ts';
import { ecosystemsOf, Installer, runInstallSteps, WARM_TIMEOUT_MS } from './install.ts';
import { ignorePatterns } from './junk.ts';
import { type LayerRecord, machineOf, readRecord, writeRecord } from './layer.ts';
import { seedLayer } from './seed.ts';
import { StepRunner } from './step-runner.ts';
import { isAncestor, openStore, sendHistory } from './store.ts';
import { NO_FOOTPRINT, Worktree } from './worktree.ts';

export interface LayerOptions extends CiSources {
  driver: SandboxDriver;
  repository: Repository;
  task: Task;
  config: Config;
  /** The App's own GitHub host, as `host` or `host:port`. It is reachable while the unpatched commit installs. */
  gitHost?: string;
  /** The size to which the cache of installed environments is pruned. The default is 20 GiB. */
  maxCacheBytes?: number;
  signal?: AbortSignal;
  onProgress?: (line: string) => void;
}

const DAY_MS = 24 * 3_600_000;
const LOCKFILE = /(^|\/)([\w.-]+\.lock|[\w-]+-lock\.(json|yaml)|npm-shrinkwrap\.json|go\.sum)$/;

async function usableRecord(
  sandbox: Sandbox,
  { repository, task }: LayerOptions,
  project: Project,
  blueprint: Blueprint,
): Promise<LayerRecord | null> {
  const record = await readRecord(sandbox);
  if (!record || record.machine !== (await machineOf(sandbox, ecosystemsOf(blueprint)))) return null;
  // Without a lockfile CI gets each new release of a dependency, and one of those may be the failure.
  const maxAgeMs = project.files.some((file) => LOCKFILE.test(file)) ? 7 * DAY_MS : DAY_MS;
  if (Date.now() - record.createdAt > maxAgeMs) return null;
  // What a later commit built would show its code.
  const isLater = record.commit !== task.commit && (await isAncestor(repository, task.commit, record.commit));
  return isLater ? null : record;
}

/** Resolves to null when there is no such layer that is fit to use. */
export async function findLayer(
  layer: string,
  options: LayerOptions,
  project: Project,
  blueprint: Blueprint,
): Promise<LayerRecord | null> {
  if (!(await options.driver.layers.has(layer))) return null;
  const sandbox = await options.driver.start({ layer });
  try {
    return await usableRecord(sandbox, options, project, blueprint);
  } finally {
    await sandbox.close();
  }
}

/** Replaces the pointers that the settings name. It counts as set-up's edit, so no patch carries the content. */
async function fillLfsFiles(sandbox: Sandbox, { repository, task, config }: LayerOptions): Promise<string[]> {
  const differences = [];
  for (const { path, oid } of await listLfsFiles(repository, task.commit, config.setup.lfs)) {
    const object = lfsObjectFile(repository.gitDir, oid);
    if (existsSync(object)) await sandbox.writeFile(`${CHECKOUT}/${path}`, createReadStream(object));
    else differences.push(`${path} is only a Git LFS pointer: its content could not be fetched.`);
  }
  return differences;
}

/** Installs the unpatched commit, and saves the result as `layer`. */
export async function buildLayer(
  layer: string,
  options: LayerOptions,
  project: Project,
  blueprint: Blueprint,
  notes: readonly string[],
): Promise<LayerRecord> {
  const { driver, repository, task, gitHost, signal, onProgress } = options;
  const { commit } = task;
  const imageOptions = { asOf: task.asOf, files: project.files, signal, onProgress };
  const sandbox = await driver.start({ layer: await seedLayer(driver, blueprint, imageOptions) });
  try {
    const store = await openStore(sandbox, repository, signal);
    await sendHistory(store, commit);
    const worktree = new Worktree(store, commit, ignorePatterns(project.files), NO_FOOTPRINT);
    await worktree.checkout(commit);
    const ofLfs = await fillLfsFiles(sandbox, options);
    const image = await openImage(sandbox, imageOptions);
    await image.startServices(blueprint.plan.services);

    const runner = new StepRunner(sandbox, { ...EMPTY_STEP_STATE, env: image.env }, signal);
    const network = { extraHosts: gitHost ? [gitHost] : [], withCredentials: task.trusted };
    const installer = new Installer({ image, runner, project, blueprint, network });
    await installer.provide();
    await runInstallSteps(installer, runner, blueprint, network, onProgress);
    await installer.finish();
    await worktree.claimEdits();
    await installer.warm();
    const installed = runner.state;
    for (const step of blueprint.plan.steps.filter(({ phase }) => phase === 'build')) {
      await runner.run(step, { timeoutMs: WARM_TIMEOUT_MS }, network);
    }
    runner.state = installed;
    await worktree.claimCreated();

    const differences = [...notes, ...installer.differences, ...image.differences, ...ofLfs];
    const machine = await machineOf(sandbox, ecosystemsOf(blueprint));
    const record = await writeRecord(sandbox, {
      commit,
      createdAt: Date.now(),
      machine,
      state: runner.state,
      footprint: worktree.footprint,
      differences,
    });
    await sandbox.saveAs(layer);
    return record;
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}
