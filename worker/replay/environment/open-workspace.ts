import type { Project } from '../../languages/parts/project.ts';
import type { Blueprint } from './blueprint.ts';
import type { LayerOptions } from './build-layer.ts';
import { openImage } from './image.ts';
import { Installer, runInstallSteps } from './install.ts';
import { readRecord } from './layer.ts';
import { StepRunner } from './step-runner.ts';
import { openStore, sendHistory } from './store.ts';
import type { Environment, Workspace } from './workspace.ts';
import { Worktree } from './worktree.ts';

export interface WorkspaceOptions extends Pick<LayerOptions, 'driver' | 'task' | 'signal' | 'onProgress'> {
  environment: Environment;
  layer: string;
  revision: string;
  ignored: readonly string[];
  /** Set when the revision's manifests are not the layer's. */
  reinstall?: { project: Project; blueprint: Blueprint };
}

export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const { driver, environment, layer, revision, reinstall, signal, onProgress } = options;
  const { repository, commit, plan } = environment;
  signal?.throwIfAborted();
  const sandbox = await driver.start({ layer });
  try {
    const record = await readRecord(sandbox);
    if (!record) throw new Error(`The installed environment ${layer} is damaged`);
    const store = await openStore(sandbox, repository, signal);
    if (record.commit !== commit) await sendHistory(store, commit, record.commit);
    const worktree = new Worktree(store, commit, options.ignored, record.footprint);
    const image = await openImage(sandbox, { asOf: options.task.asOf, signal });
    await Promise.all([worktree.checkout(revision), image.startServices(plan.services)]);

    const runner = new StepRunner(sandbox, record.state, signal);
    if (reinstall) {
      // This code may be the model's, so it gets the registries and neither credentials nor the git host.
      const installer = new Installer({ image, runner, ...reinstall, network: {} });
      await installer.provide();
      await runInstallSteps(installer, runner, reinstall.blueprint, {}, onProgress);
      await installer.finish();
      await worktree.claimEdits();
      await worktree.claimCreated();
      await worktree.checkout(revision);
    }
    return {
      environment,
      sandbox,
      get env() {
        return runner.env;
      },
      runStep: (step, given) => runner.run(step, given, given.registries || step.registries ? {} : undefined),
      checkout: (wanted) => worktree.checkout(wanted),
      snapshot: () => worktree.snapshot(),
      close: () => sandbox.close(),
    };
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}
