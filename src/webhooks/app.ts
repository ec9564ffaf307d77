import type { EmitterWebhookEventName } from '@octokit/webhooks';
import type { Logger } from 'pino';
import type { ApplicationFunction } from 'probot';
import { z } from 'zod';
import { JOB_VERSION } from '../domain/job.ts';
import { readCheckRun, readStatus, readWorkflowRun } from './ci-events.ts';
import { readInstall, readUninstall } from './installation-events.ts';
import {
  readButton,
  readComment,
  readLabel,
  readPullChange,
  readPullLabel,
  readPush,
  readReview,
  readReviewComment,
  readWithdrawal,
} from './people-events.ts';
import type { Delivery, Trigger } from './trigger.ts';

/** Returns null when the payload alone shows that there is nothing to do. */
type Reader = (payload: unknown) => Trigger | null;

const READERS: [EmitterWebhookEventName[], Reader][] = [
  [['issues.labeled'], readLabel],
  [['issues.unlabeled', 'issues.closed', 'issues.deleted', 'issues.transferred'], readWithdrawal],
  [['issue_comment.created'], readComment],
  [['pull_request_review.submitted'], readReview],
  [['pull_request_review_comment.created'], readReviewComment],
  [['pull_request.labeled'], readPullLabel],
  [['pull_request.opened', 'pull_request.closed', 'pull_request.reopened', 'pull_request.synchronize'], readPullChange],
  [['workflow_run.completed'], readWorkflowRun],
  [['check_run.completed'], readCheckRun],
  [['check_run.requested_action', 'check_run.rerequested'], readButton],
  [['status'], readStatus],
  [['push'], readPush],
  [['installation.created', 'installation_repositories.added'], readInstall],
  [['installation.deleted', 'installation.suspend', 'installation_repositories.removed'], readUninstall],
];

const installationSchema = z.object({ installation: z.object({ id: z.number() }) });
const repositorySchema = z.object({ repository: z.object({ id: z.number(), full_name: z.string() }) });
const WHOLE_INSTALLATION = { id: 0, full_name: '' };

const time = z.string().transform(Date.parse).pipe(z.number());
const commit = z.string().optional();
const writtenSchema = z.union([
  z
    .object({ review: z.object({ submitted_at: time, commit_id: commit }) })
    .transform(({ review }) => ({ at: review.submitted_at, commit: review.commit_id })),
  z
    .object({
      action: z.literal('labeled'),
      pull_request: z.object({ updated_at: time, head: z.object({ sha: commit }) }),
    })
    .transform(({ pull_request: pull }) => ({ at: pull.updated_at, commit: pull.head.sha })),
  // GitHub moves a review comment's `commit_id` along with the head.
  z.object({ comment: z.object({ created_at: time }) }).transform(({ comment }) => ({ at: comment.created_at })),
]);

function readDelivery(id: string, payload: unknown, read: Reader): Delivery | null {
  const trigger = read(payload);
  if (!trigger) return null;
  const installationId = installationSchema.parse(payload).installation.id;
  const { id: repositoryId, full_name: repository } =
    'repositories' in trigger ? WHOLE_INSTALLATION : repositorySchema.parse(payload).repository;
  const written = writtenSchema.safeParse(payload).data;
  return {
    version: JOB_VERSION,
    id,
    receivedAt: Date.now(),
    installationId,
    repositoryId,
    repository,
    trigger,
    written,
  };
}

/** Handlers only enqueue. They call nobody, and GitHub hears 2xx exactly when `store` has succeeded. */
export function webhookApp(store: (delivery: Delivery) => Promise<void>, log: Logger): ApplicationFunction {
  return (app) => {
    for (const [events, read] of READERS) {
      app.on(events, async ({ id, name, payload }) => {
        try {
          const delivery = readDelivery(id, payload, read);
          if (delivery) await store(delivery);
        } catch (error) {
          if (!(error instanceof z.ZodError)) throw error;
          log.warn({ delivery: id, event: name, fault: z.prettifyError(error) }, 'Ignored a malformed payload');
        }
      });
    }
  };
}
