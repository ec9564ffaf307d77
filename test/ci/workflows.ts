import { mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { openRepository } from '../../worker/code/git/open.ts';
import { mirroredRepositories } from '../../worker/code/git/public-repositories.ts';
import { planJob } from '../../worker/replay/workflow/plan-workflow.ts';
import { previewOf } from '../../worker/replay/workflow/preview.ts';
import { git, makeProject, temporaryFolder } from '../support/folders.ts';

export const WORKFLOW = '.github/workflows/ci.yml';

/** Tests write `<[ x ]>` for an expression, which keeps workflows readable inside template literals. */
function withExpressions(text) {
  return text.replaceAll('<[', '${{').replaceAll(']>', '}}');
}

export function projectOf(files) {
  const entries = Object.entries(files).map(([name, text]) => [
    name,
    typeof text === 'string' ? withExpressions(text) : text,
  ]);
  return makeProject(Object.fromEntries(entries));
}

export async function repositoryOf(files) {
  const { folder, commit } = projectOf(files);
  return { repository: await openRepository(path.join(folder, '.git')), commit, folder };
}

/** Other repositories, from `{ 'owner/name': files }`. Each has the tag `v1`. */
export function mirrorsOf(repositories) {
  const folder = temporaryFolder();
  for (const [name, files] of Object.entries(repositories)) {
    const project = projectOf(files);
    git(project.folder, 'tag', 'v1');
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    symlinkSync(project.folder, path.join(folder, name));
  }
  return mirroredRepositories(folder, {});
}

/** Returns a function that plans a job of `workflow` by name, as `agent-fix plan` shows it. */
export async function plannerOf(workflow, files = {}, options = {}) {
  const { repository, commit } = await repositoryOf({ [WORKFLOW]: workflow, ...files });
  return async (job, event = 'pull_request') => {
    const { plan } = await planJob(repository, commit, { path: WORKFLOW, job, event }, options);
    return previewOf(plan, (file) => repository.readFile(commit, file));
  };
}

export async function planOf(steps, files = {}, options = {}) {
  const indented = steps.replaceAll('\n', '\n    ');
  return (await plannerOf(`jobs:\n  test:\n    steps:${indented}`, files, options))('test');
}

export function runsOf(plan) {
  return plan.steps.filter((step) => !step.action).map((step) => step.run.trim());
}
