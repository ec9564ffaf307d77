import path from 'node:path';
import { DEFAULT_CONFIG } from '../../src/domain/config.ts';
import { openControl } from '../../worker/replay/control/control.ts';
import { setUpJob } from '../../worker/replay/control/set-up.ts';
import { triageText } from '../../worker/replay/log/triage.ts';
import { withOrigin } from '../../worker/replay/reproduce/origin.ts';
import { reproduce } from '../../worker/replay/reproduce/reproduce.ts';
import { repositoryOf } from '../support/environment.ts';
import { commitFiles, makeProject } from '../support/folders.ts';
import { testDriver } from '../support/sandbox.ts';
import { job, step } from '../triage/logs.ts';

export const WORKFLOW = '.github/workflows/ci.yml';
export const JOB = { kind: 'workflow', path: WORKFLOW, job: 'test', event: 'push' };

/** A workflow with one job. A step is a script, or the step's own fields. */
export function workflowOf(...steps) {
  const own = steps.map((one) => (typeof one === 'string' ? { run: one } : one));
  const test = { 'runs-on': 'ubuntu-latest', steps: [{ uses: 'actions/checkout@v4' }, ...own] };
  return { [WORKFLOW]: JSON.stringify({ on: ['push'], jobs: { test } }) };
}

/** A project of two commits, the first of which CI passed. */
export function history(files, changes) {
  const { folder, commit: goodCommit } = makeProject(files);
  return { folder, goodCommit, commit: commitFiles(folder, changes) };
}

/** What triage makes of a job whose one step failed with this output. */
export function logOf(script, ...output) {
  return triageText(job(step(script, output)));
}

/** `check` is a command or a `CheckSource`. What is not an option of its own goes into the task. */
export async function optionsOf(filesOrProject, check, { timeoutMs = 60_000, cacheFolder, onProgress, ...task } = {}) {
  const project = filesOrProject.folder ? filesOrProject : makeProject(filesOrProject);
  return {
    driver: await testDriver(),
    repository: await repositoryOf(project),
    config: DEFAULT_CONFIG,
    task: {
      repository: path.basename(project.folder),
      commit: project.commit,
      trusted: true,
      check: typeof check === 'string' ? { kind: 'command', command: check } : check,
      ...task,
    },
    timeoutMs,
    cacheFolder,
    onProgress,
  };
}

export async function reproduced(project, check, { repeatBudgetMs = 500, ...rest } = {}) {
  const options = await optionsOf(project, check, rest);
  const environment = await setUpJob(options);
  const control = await openControl(options, environment);
  const { reproduction, origin } = await reproduce({
    ...options,
    environment,
    control,
    repeatBudgetMs,
    evidence: false,
  });
  return withOrigin(reproduction, await origin);
}
