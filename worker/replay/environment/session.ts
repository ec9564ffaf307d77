import { createReadStream, existsSync } from 'node:fs';
import { CHECKOUT, type NetworkAccess, type Sandbox, type SandboxDriver } from '../../../sandbox/sandbox.ts';
import type { Config } from '../../../src/domain/config.ts';
import type { Step } from '../../../src/domain/plan.ts';
import type { Task } from '../../../src/domain/task.ts';
import { lfsObjectFile, listLfsFiles } from '../../code/git/lfs.ts';
import type { Repository } from '../../code/git/repository.ts';
import type { Project } from '../../languages/parts/project.ts';
import { EVENT_FILE, OUTER_WORKSPACE, RUNNER_TEMP, TOOL_CACHE } from '../workflow/contexts.ts';
import { EMPTY_STEP_STATE } from '../workflow/step-state.ts';
import type { JobArtifacts } from './artifacts.ts';
import type { Blueprint } from './blueprint.ts';
import type { CiSources } from './ci-sources.ts';
import { type Image, openImage } from './image.ts';
import { INSTALL_TIMEOUT_MS, Installer } from './install.ts';
import { ignorePatterns } from './junk.ts';
import { type LayerRecord, readRecord } from './layer.ts';
import { visibleRefs } from './refs.ts';
import { failsJob, runSteps, type StepRun } from './run-steps.ts';
import { seedLayer } from './seed.ts';
import { installFailure } from './setup-failure.ts';
import { type StepResult, StepRunner } from './step-runner.ts';
import { openStore, sendHistory } from './store.ts';
import type { Environment, Workspace } from './workspace.ts';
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

/** A commit or tree, and how to set it up. */
export interface Revision {
  revision: string;
  project: Project;
  blueprint: Blueprint;
}

export interface SessionSpec extends Revision {
  /** Left out, the sandbox starts with nothing of the project's. */
  layer?: string;
  /** Keeps only the layer's downloads and what it installed outside the checkout, for a job that starts afresh. */
  clean?: boolean;
  /** It runs `jobSteps` rather than the plan's. */
  wholeJob?: boolean;
  upload?: JobArtifacts['upload'];
}

/** One sandbox with a revision checked out and its services running. */
export class Session {
  readonly sandbox: Sandbox;
  readonly worktree: Worktree;
  readonly runner: StepRunner;
  readonly installer: Installer;
  /** Null without a layer, and for a clean session. */
  readonly record: LayerRecord | null;
  /** What install steps may reach. Any revision but the task's own commit may be the model's. */
  readonly installNetwork: NetworkAccess;
  readonly #options: LayerOptions;
  readonly #spec: SessionSpec;
  readonly #image: Image;
  readonly #notes: string[] = [];

  private constructor(
    options: LayerOptions,
    spec: SessionSpec,
    parts: Pick<Session, 'sandbox' | 'worktree' | 'record'> & { image: Image },
  ) {
    const { task, gitHost, repositories, signal } = options;
    const { revision, project, blueprint, upload } = spec;
    const { sandbox, image } = parts;
    this.#options = options;
    this.#spec = spec;
    this.#image = image;
    this.sandbox = sandbox;
    this.worktree = parts.worktree;
    this.record = parts.record;
    const withCredentials = task.trusted && task.registryCredentials !== false;
    this.installNetwork = revision === task.commit ? { extraHosts: gitHost ? [gitHost] : [], withCredentials } : {};
    const download = blueprint.job?.download(revision, (note) => this.#notes.push(note));
    const artifacts = download && { download, upload };
    const lastStep = (spec.wholeJob ? blueprint.jobSteps : blueprint.plan.steps).findLast(
      (step) => !step.dispensable && !step.action,
    )?.id;
    this.runner = new StepRunner(
      { sandbox, image, repositories, asOf: task.asOf, artifacts, signal },
      this.record?.state ?? EMPTY_STEP_STATE,
      lastStep,
    );
    this.installer = new Installer({ image, runner: this.runner, project, blueprint, network: this.installNetwork });
  }

  /** Closes the sandbox if `work` fails. Otherwise that is up to `work` and its caller. */
  static async open<Result>(
    options: LayerOptions,
    spec: SessionSpec,
    work: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    const { driver, repository, task, signal, onProgress } = options;
    const { revision, project, blueprint, layer, clean = false } = spec;
    signal?.throwIfAborted();
    const imageOptions = { asOf: task.asOf, files: project.files, signal, onProgress };
    const sandbox = await driver.start({ layer: layer ?? (await seedLayer(driver, blueprint, imageOptions)) });
    try {
      const saved = layer === undefined ? null : await readRecord(sandbox);
      if (layer !== undefined && !saved) throw new Error(`The installed environment ${layer} is damaged`);
      const record = clean ? null : saved;
      const isShallow = blueprint.jobSteps.some(({ run }) => run.includes('--unshallow'));
      const [store, refs] = await Promise.all([
        openStore(sandbox, repository, signal, isShallow),
        visibleRefs(repository, task),
      ]);
      if (saved?.commit !== task.commit || saved.refs !== refs)
        await sendHistory(store, task.commit, refs, saved?.commit);
      const worktree = new Worktree(
        store,
        task.commit,
        ignorePatterns(project.files),
        record?.footprint ?? NO_FOOTPRINT,
      );
      if (clean && saved) await store.call(['empty', RUNNER_TEMP, OUTER_WORKSPACE]);
      const [image] = await Promise.all([openImage(sandbox, imageOptions), worktree.checkout(revision)]);
      const session = new Session(options, spec, { sandbox, worktree, record, image });
      await Promise.all([image.startServices(blueprint.plan.services, { fresh: clean }), session.#furnish()]);
      return await work(session);
    } catch (error) {
      await sandbox.close();
      throw error;
    }
  }

  /** Each way in which this sandbox has been seen to differ from CI so far. */
  get differences(): string[] {
    return [...this.#notes, ...this.installer.differences, ...this.#image.differences];
  }

  /** Provides what is there before the first step. A workflow's job sets up its own toolchains as it goes. */
  async provide(): Promise<void> {
    const { project, blueprint } = this.#spec;
    if (!blueprint.job) return this.installer.provide();
    const bare = { ...blueprint, plan: { ...blueprint.plan, toolchains: blueprint.job.preinstalled, steps: [] } };
    await new Installer({ image: this.#image, runner: this.runner, project, blueprint: bare, network: {} }).provide();
    await this.installer.provideForJob();
  }

  /** An install that we made up from the manifests may be done another way. A job's own step may not. */
  async installStep(step: Step): Promise<StepResult> {
    const result = await this.runner.run(step, { timeoutMs: INSTALL_TIMEOUT_MS }, this.installNetwork);
    const recovered =
      result.outcome === 'failure' && !this.#spec.blueprint.job && (await this.installer.recover(step, result));
    return recovered ? { ...result, exitCode: 0, outcome: 'success', obstacle: undefined, recovered } : result;
  }

  /** Runs the plan's install steps. Rejects with `SetupFailure`. */
  async install(): Promise<StepRun[]> {
    await this.provide();
    const steps = this.#spec.blueprint.plan.steps.filter(({ phase }) => phase === 'install');
    const { onProgress } = this.#options;
    const runs = await runSteps(steps, {
      runner: this.runner,
      perform: (step) => this.installStep(step),
      among: this.#spec.blueprint.plan.steps,
      stopsAfter: failsJob,
      onProgress,
    });
    const failure = runs.find(failsJob)?.result;
    if (failure) throw installFailure(failure.script, failure);
    await this.installer.finish();
    return runs;
  }

  workspaceOf(environment: Environment): Workspace {
    const { sandbox, runner, worktree } = this;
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
  }

  /** The runner's own files, and the Git LFS files that the settings name. */
  async #furnish(): Promise<void> {
    const { repository, task, config } = this.#options;
    const { job } = this.#spec.blueprint;
    if (job) {
      const folders = [RUNNER_TEMP, TOOL_CACHE, OUTER_WORKSPACE].map((folder) =>
        this.sandbox.writeFile(`${folder}/.keep`, ''),
      );
      await Promise.all([this.sandbox.writeFile(EVENT_FILE, job.payload), ...folders]);
    }
    for (const { path, oid } of this.record ? [] : await listLfsFiles(repository, task.commit, config.setup.lfs)) {
      const object = lfsObjectFile(repository.gitDir, oid);
      if (existsSync(object)) await this.sandbox.writeFile(`${CHECKOUT}/${path}`, createReadStream(object));
      else this.#notes.push(`${path} is only a Git LFS pointer: its content could not be fetched.`);
    }
  }
}
