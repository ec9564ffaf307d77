import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { Project } from '../../languages/parts/project.ts';
import { logLines } from '../log/read-lines.ts';
import { readCiLog } from '../workflow/ci-log.ts';
import { expand, mapValues, textOf, Unknown } from '../workflow/expressions.ts';
import type { NamedLeg } from '../workflow/find-job.ts';
import { jobKey } from '../workflow/legs.ts';
import { earlierJobs, jobsReadBy } from '../workflow/needs.ts';
import { type PlannedJob, type PlanOptions, planJob, type WorkflowJob } from '../workflow/plan-workflow.ts';
import { actionOf, runtimeScope } from '../workflow/step-state.ts';
import { nullIfUnusable } from '../workflow/unusable.ts';
import type { Artifact } from './artifacts.ts';
import { type Blueprint, blueprintOfWorkflow, type Downloads } from './blueprint.ts';
import { cacheName, saveCache } from './caches.ts';
import { INSTALL_TIMEOUT_MS } from './install.ts';
import { triggerOf } from './refs.ts';
import { failsJob, nameOf, runSteps } from './run-steps.ts';
import { type LayerOptions, Session } from './session.ts';

const MAX_PRODUCERS = 4;

/** What a needed job left when it ran here. */
interface Left {
  outputs: Record<string, string>;
  artifacts: Artifact[];
  /** Why it left nothing. */
  fault?: string;
}

function mayUpload(step: Step, isWanted: (name: string) => boolean): boolean {
  const action = actionOf(step);
  if (action?.kind === 'save') return isWanted(cacheName(action.inputs));
  if (action?.kind !== 'upload') return false;
  const name = action.inputs.name || 'artifact';
  return name.includes('${{') || isWanted(name);
}

/** Plans the jobs of one workflow at one commit, and runs those that others need. */
export class WorkflowPlanner {
  readonly #options: LayerOptions;
  readonly #source: WorkflowJob;
  readonly #commit: string;
  readonly #left = new Map<string, Promise<Left>>();
  #own: Promise<PlannedJob> | undefined;

  constructor(options: LayerOptions, source: WorkflowJob, commit = options.task.commit) {
    this.#options = options;
    this.#source = source;
    this.#commit = commit;
  }

  /** The workflow is read at the commit, so that no patch can change it. Rejects with `UsageError`. */
  async blueprintOf(project: Project): Promise<Blueprint> {
    const { ciLog } = this.#options;
    this.#own ??= (async () => this.#plan(this.#source.job, { log: ciLog && (await readCiLog(logLines(ciLog()))) }))();
    return this.#blueprint(project, await this.#own);
  }

  #blueprint(project: Project, planned: PlannedJob): Promise<Blueprint> {
    const download: Downloads = (revision, note) => async (isWanted, one) => {
      const isOwn = revision === this.#options.task.commit;
      const real = isOwn ? await this.#ofRealRun(isWanted) : [];
      const made = real.length > 0 ? real : await this.#madeHere(planned, revision, isWanted, one, note);
      if (isOwn || made.length > 0) return made;
      const stale = await this.#ofRealRun(isWanted);
      for (const { name } of stale) note(`The artifact ${name} is the real run's, so it was made without this change.`);
      return stale;
    };
    return blueprintOfWorkflow(project, planned, this.#options.config, download);
  }

  /** A log shows what other jobs' outputs were. Without one, those jobs are run. */
  async #plan(job: string, given: PlanOptions): Promise<PlannedJob> {
    const { repository, task, repositories } = this.#options;
    const { asOf } = task;
    const source = { ...this.#source, job };
    const trigger = await triggerOf(repository, { ...task, commit: this.#commit }, source.event);
    const first = await planJob(repository, this.#commit, source, { ...given, repositories, trigger, asOf });
    const needed = given.log?.steps.length ? [] : await jobsReadBy(first.leg);
    if (needed.length === 0) return first;
    const outputs: Record<string, Left['outputs']> = {};
    const faults: string[] = [];
    for (const one of needed) {
      const left = await this.#run(one, this.#commit);
      outputs[jobKey(one.leg.invocation, one.leg.id)] = left.outputs;
      if (left.fault) faults.push(left.fault);
    }
    const informed = { ...given, repositories, trigger: { ...trigger, outputs }, asOf };
    const planned = (await planJob(repository, this.#commit, source, informed).catch(nullIfUnusable)) ?? first;
    planned.plan.differences.push(...faults);
    return planned;
  }

  async #ofRealRun(isWanted: (name: string) => boolean): Promise<Artifact[]> {
    const { artifacts } = this.#options;
    const found: Artifact[] = [];
    for (const name of ((await artifacts?.names()) ?? []).filter((one) => isWanted(one))) {
      const content = await artifacts?.download(name);
      if (content) found.push({ name, format: 'zip', content });
    }
    return found;
  }

  async #madeHere(
    { leg }: PlannedJob,
    revision: string,
    isWanted: (name: string) => boolean,
    one: boolean,
    note: (text: string) => void,
  ): Promise<Artifact[]> {
    const { repository, repositories } = this.#options;
    const found: Artifact[] = [];
    let runs = 0;
    for (const earlier of await earlierJobs(leg)) {
      if (one && found.length > 0) break;
      const given = { repositories, trigger: leg.invocation.trigger, keepsArtifacts: true };
      const outline = await planJob(repository, this.#commit, { ...this.#source, job: earlier.name }, given).catch(
        nullIfUnusable,
      );
      if (!outline?.plan.steps.some((step) => mayUpload(step, isWanted))) continue;
      if (++runs > MAX_PRODUCERS) {
        note(`Only ${MAX_PRODUCERS} of the jobs whose artifacts this one downloads were run.`);
        break;
      }
      const { artifacts, fault } = await this.#run(earlier, revision);
      if (fault) note(fault);
      found.push(...artifacts.filter(({ name }) => isWanted(name)));
    }
    return found;
  }

  #run({ name }: NamedLeg, revision: string): Promise<Left> {
    const key = `${revision} ${name}`;
    const left = this.#left.get(key) ?? this.#runOnce(name, revision);
    this.#left.set(key, left);
    return left;
  }

  async #runOnce(name: string, revision: string): Promise<Left> {
    const { repository, onProgress } = this.#options;
    const nothing = (why: string, cause = ''): Left => ({
      outputs: {},
      artifacts: [],
      fault: `The needed job "${name}" ${why}. ${cause}`.trim(),
    });
    const planned = await this.#plan(name, { keepsArtifacts: true }).catch(nullIfUnusable);
    if (!planned) return nothing('could not be planned');
    onProgress?.(`Running the needed job "${name}"`);
    const project = new Project(repository, revision, await repository.listFiles(revision));
    const blueprint = await this.#blueprint(project, planned);
    const artifacts: Artifact[] = [];
    const upload = (artifact: Artifact): void => void artifacts.push(artifact);
    return Session.open(this.#options, { revision, project, blueprint, upload }, async (session) => {
      const { runner, installNetwork } = session;
      await session.provide();
      const runs = await runSteps(blueprint.jobSteps, {
        runner,
        perform: (step) =>
          runner.run(step, { timeoutMs: INSTALL_TIMEOUT_MS }, step.phase === 'install' ? installNetwork : {}),
        stopsAfter: failsJob,
        onProgress,
      });
      for (const { step, result } of runs) {
        const action = actionOf(step);
        if (action?.kind !== 'save' || result.outcome !== 'success') continue;
        const cache = await saveCache(action.inputs, step.env.GITHUB_WORKSPACE ?? CHECKOUT, session.sandbox);
        if (cache) upload(cache);
      }
      await session.sandbox.close();
      const failure = runs.find(failsJob);
      if (failure)
        return { ...nothing(`failed here at "${nameOf(failure.step)}"`, failure.result.obstacle), artifacts };
      const scope = runtimeScope(runner.state, blueprint.jobSteps.at(-1)?.env ?? {}, { failed: false });
      const values = Object.entries(mapValues(planned.outputs, (text) => expand(text, scope)));
      const known = values.filter(([, value]) => !(value instanceof Unknown));
      return { outputs: mapValues(Object.fromEntries(known), textOf), artifacts };
    });
  }
}
