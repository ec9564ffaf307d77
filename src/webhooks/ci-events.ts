import { z } from 'zod';
import { clip } from '../domain/text.ts';
import {
  CHECK_NAME,
  isMergeQueueBranch,
  isRed,
  isReportOnlyCheck,
  isSignatureCheck,
  mayBeRed,
} from '../github/ci-names.ts';
import { MAX_USER_TEXT } from '../github/user-text.ts';
import type { RedRun, Trigger } from './trigger.ts';

const repository = z.object({ id: z.number().optional(), full_name: z.string().optional() });
const text = z.string().nullish();

const workflowRun = z.object({
  id: z.number(),
  run_attempt: z.number().default(1),
  workflow_id: z.number().optional(),
  path: text,
  conclusion: text,
  event: z.string().default('push'),
  html_url: z.string().optional(),
});
const runEvent = z.object({
  repository,
  workflow: z.object({ path: text }).nullish(),
  workflow_run: workflowRun.extend({
    head_branch: text,
    head_sha: z.string(),
    head_repository: repository.nullish(),
  }),
});
const checkEvent = z.object({
  check_run: z.object({
    name: z.string(),
    conclusion: text,
    head_sha: z.string(),
    html_url: text,
    app: z.object({ slug: z.string().optional() }).nullish(),
    check_suite: z.object({ head_branch: text }).nullish(),
    output: z.object({ title: text, summary: text, text }).nullish(),
  }),
});
const statusEvent = z.object({
  state: z.string(),
  sha: z.string(),
  context: z.string(),
  description: text,
  target_url: text,
  branches: z.array(z.object({ name: z.string(), commit: z.object({ sha: z.string() }) })).default([]),
});

/** Webhooks and the REST API describe a workflow run with the same fields. */
export function redRunOf(described: unknown): RedRun {
  const run = workflowRun.parse(described);
  const path = run.path?.replace(/@.*$/, '');
  return {
    id: run.id,
    attempt: run.run_attempt,
    workflowId: run.workflow_id,
    path,
    event: run.event,
    url: run.html_url,
    cancelled: run.conclusion === 'cancelled',
  };
}

function isFork(base: z.infer<typeof repository>, head: z.infer<typeof repository> | null | undefined): boolean {
  if (!head) return head === null;
  if (head.id !== undefined && base.id !== undefined && head.id !== base.id) return true;
  return head.full_name !== undefined && base.full_name !== undefined && head.full_name !== base.full_name;
}

export function readWorkflowRun(payload: unknown): Trigger | null {
  const { repository, workflow, workflow_run: run } = runEvent.parse(payload);
  const green = run.conclusion === 'success';
  if (!(green || mayBeRed(run.conclusion)) || isFork(repository, run.head_repository)) return null;
  if (!run.head_branch || run.event === 'merge_group' || isMergeQueueBranch(run.head_branch)) return null;
  // GitHub's own runs, such as Dependabot's and those of Pages, have no workflow file to replay.
  if (run.event === 'dynamic') return null;
  const described = redRunOf({ ...run, path: run.path ?? workflow?.path });
  return { kind: green ? 'green-run' : 'red-run', branch: run.head_branch, commit: run.head_sha, run: described };
}

export function readCheckRun(payload: unknown): Trigger | null {
  const { check_run: check } = checkEvent.parse(payload);
  const red = isRed(check.conclusion) || (check.conclusion === 'action_required' && isSignatureCheck(check.name));
  // Each Actions job is a check run too, and has already arrived as part of its workflow run.
  if (!red || check.app?.slug === 'github-actions' || check.name === CHECK_NAME) return null;
  const branch = check.check_suite?.head_branch ?? null;
  if (isReportOnlyCheck(check.name) || isMergeQueueBranch(branch ?? '')) return null;
  const output = [check.output?.title, check.output?.summary, check.output?.text].filter(Boolean).join('\n');
  return {
    kind: 'red-check',
    branch,
    commit: check.head_sha,
    name: check.name,
    output: clip(output, MAX_USER_TEXT),
    url: check.html_url ?? undefined,
  };
}

export function readStatus(payload: unknown): Trigger | null {
  const status = statusEvent.parse(payload);
  if (!isRed(status.state) || isReportOnlyCheck(status.context)) return null;
  // The list also holds branches that merely contain the commit.
  const branch = status.branches.find(({ name, commit }) => commit.sha === status.sha && !isMergeQueueBranch(name));
  return {
    kind: 'red-check',
    branch: branch?.name ?? null,
    commit: status.sha,
    name: status.context,
    output: clip(status.description ?? '', MAX_USER_TEXT),
    url: status.target_url ?? undefined,
  };
}
