import type { SandboxDriver } from '../../sandbox/sandbox.ts';
import { type Config, type Limits, tightenLimits } from '../../src/domain/config.ts';
import type { Proof } from '../../src/domain/proof.ts';
import type { Task } from '../../src/domain/task.ts';
import type { Repository } from '../code/git/repository.ts';
import { decide, review } from '../proof/findings.ts';
import { admit, prove } from '../proof/prove.ts';
import { prepareEnvironment } from '../replay/environment/prepare.ts';
import { type Environment, SetupFailure } from '../replay/environment/workspace.ts';

export interface VerifyRequest {
  task: Task;
  repository: Repository;
  config: Config;
  /** A diff against the task's commit. */
  patch: string | Uint8Array;
  signal?: AbortSignal;
  gitHost?: string;
  onProgress?(line: string): void;
}

/** A patch may be what mends the install, so a base that cannot be installed gets a second try with it as the check. */
async function prepare(request: VerifyRequest, driver: SandboxDriver): Promise<Environment> {
  const { task, repository, config, signal, gitHost, onProgress } = request;
  const options = { driver, repository, task, config, signal, gitHost, onProgress };
  try {
    return await prepareEnvironment(options);
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    return prepareEnvironment({ ...options, installIsCheck: true }).catch(() => Promise.reject(error));
  }
}

/** Sets a project up and proves a patch to it, whoever wrote the patch. */
export async function verifyPatch(
  request: VerifyRequest,
  services: { driver: SandboxDriver; limits: Limits },
): Promise<Proof> {
  const { task, repository, config, patch } = request;
  const policy = {
    protectedPaths: config.protectedPaths,
    patchLines: tightenLimits(services.limits, config.limits).patchLines,
  };
  const admitted = await admit(repository, task.commit, patch, policy);
  if ('verdict' in admitted) return admitted;

  let environment: Environment;
  try {
    environment = await prepare(request, services.driver);
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    const reason = review(
      `Nothing was proven, because the project could not be set up without the patch. ${error.message}`,
    );
    return { ...decide([reason], ''), baseCommit: task.commit, tree: admitted.tree, runs: [], tests: [] };
  }
  try {
    const timeoutMs = services.limits.commandSeconds * 1000;
    const proof = await prove({ environment, patch, reported: task.triage, timeoutMs, ...policy });
    return { ...proof, notChecked: [...proof.notChecked, ...environment.plan.differences] };
  } finally {
    await environment.dispose();
  }
}
