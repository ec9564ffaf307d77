import path from 'node:path';
import { openRepository } from '../../worker/code/git/open.ts';
import { planWorkflow } from '../../worker/replay/workflow/plan-workflow.ts';
import { makeProject } from '../support/folders.ts';

export const WORKFLOW = '.github/workflows/ci.yml';

/** Tests write `<[ x ]>` for an expression, which keeps workflows readable inside template literals. */
function withExpressions(text) {
  return text.replaceAll('<[', '${{').replaceAll(']>', '}}');
}

export async function repositoryOf(files) {
  const entries = Object.entries(files).map(([name, text]) => [
    name,
    typeof text === 'string' ? withExpressions(text) : text,
  ]);
  const { folder, commit } = makeProject(Object.fromEntries(entries));
  return { repository: await openRepository(path.join(folder, '.git')), commit, folder };
}

/** Returns a function that plans a job of `workflow` by name. */
export async function plannerOf(workflow, files = {}) {
  const { repository, commit } = await repositoryOf({ [WORKFLOW]: workflow, ...files });
  return (job, event = 'pull_request') => planWorkflow(repository, commit, { path: WORKFLOW, job, event });
}

export async function planOf(steps, files = {}) {
  const indented = steps.replaceAll('\n', '\n    ');
  return (await plannerOf(`jobs:\n  test:\n    steps:${indented}`, files))('test');
}

export function runsOf(plan) {
  return plan.steps.map((step) => step.run.trim());
}
