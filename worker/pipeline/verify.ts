import type { SandboxDriver } from '../../sandbox/sandbox.ts';
import { type Config, type Limits, tightenLimits } from '../../src/domain/config.ts';
import type { Proof } from '../../src/domain/proof.ts';
import type { Task } from '../../src/domain/task.ts';
import type { Repository } from '../code/git/repository.ts';
import type { Policy } from '../proof/patch/policy.ts';
import { admit, prove } from '../proof/prove.ts';
import { decide, review } from '../proof/remarks.ts';
import { type ControlOptions, openControl } from '../replay/control/control.ts';
import { setUpJob } from '../replay/control/set-up.ts';
import type { CiSources } from '../replay/environment/ci-sources.ts';
import { SetupFailure } from '../replay/environment/workspace.ts';
import { OutOfTime, startDeadline } from './deadline.ts';
import { proofContext } from './proof-context.ts';

export interface VerifyRequest extends Omit<CiSources, 'repositories'> {
  task: Task;
  repository: Repository;
  config: Config;
  /** A diff against the task's commit. */
  patch: string | Uint8Array;
  signal?: AbortSignal;
  gitHost?: string;
  /** The limit for one run of the check, where a person has given one. It overrides the settings. */
  commandSeconds?: number;
  onProgress?(line: string): void;
}

export interface VerifyServices extends Pick<CiSources, 'repositories'> {
  driver: SandboxDriver;
  /** The operator's. The repository's own are applied here. */
  limits: Limits;
  cacheFolder?: string;
  maxCacheBytes?: number;
}

async function setUpAndProve(options: ControlOptions, patch: VerifyRequest['patch'], policy: Policy): Promise<Proof> {
  const { task, timeoutMs, onProgress } = options;
  const environment = await setUpJob(options);
  try {
    const proof = await prove({
      ...policy,
      ...proofContext(environment, await openControl(options, environment), options),
      environment,
      patch,
      reported: task.triage,
      history: task,
      timeoutMs,
      onProgress,
    });
    return { ...proof, notChecked: [...proof.notChecked, ...environment.plan.differences] };
  } finally {
    await environment.dispose();
  }
}

/** Sets a project up and proves a patch to it, whoever wrote the patch. */
export async function verifyPatch(request: VerifyRequest, services: VerifyServices): Promise<Proof> {
  const { patch, commandSeconds, ...given } = request;
  const { task, repository, config } = given;
  const limits = tightenLimits(services.limits, config.limits);
  const policy = { protectedPaths: config.protectedPaths, patchLines: limits.patchLines };
  const admitted = await admit(repository, task.commit, patch, policy);
  if ('verdict' in admitted) return admitted;

  const { signal, clear } = startDeadline(limits.minutes, request.signal);
  try {
    const timeoutMs = (commandSeconds ?? limits.commandSeconds) * 1000;
    return await setUpAndProve({ ...services, ...given, signal, timeoutMs }, patch, policy);
  } catch (error) {
    const isLate = signal.reason instanceof OutOfTime;
    if (!isLate && !(error instanceof SetupFailure)) throw error;
    const why =
      error instanceof SetupFailure && !isLate
        ? `, because the project could not be set up without the patch. ${error.message}`
        : `. ${signal.reason.message} Raise limits.minutes to give it longer.`;
    const verdict = decide([review(`Nothing was proven${why}`)], '');
    return { ...verdict, baseCommit: task.commit, tree: admitted.tree, runs: [], tests: [] };
  } finally {
    clear();
  }
}
