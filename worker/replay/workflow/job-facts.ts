import type { Repository } from '../../code/git/repository.ts';
import { isStartedBy } from './triggers.ts';
import { nullIfUnusable } from './unusable.ts';
import { WorkflowFiles } from './workflow-files.ts';

/** The workflows that a pull request from `head` into `base` starts, the push of its branch included. */
export async function workflowsStartedBy(
  repository: Repository,
  commit: string,
  { base, head, changedFiles }: { base: string; head: string; changedFiles?: readonly string[] },
): Promise<string[]> {
  const files = new WorkflowFiles(repository, commit);
  const events = { pull_request: base, pull_request_target: base, push: head };
  const started: string[] = [];
  for (const path of await files.workflowPaths()) {
    const workflow = await files.workflow(path).catch(nullIfUnusable);
    const starts = ([event, branch]: [string, string]): boolean =>
      workflow !== null && isStartedBy(workflow, event, { branch, changedFiles });
    if (Object.entries(events).some(starts)) started.push(path);
  }
  return started;
}
