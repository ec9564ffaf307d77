import { UsageError } from '../../../src/domain/errors.ts';
import type { GitHub } from '../../../src/github/app.ts';
import { stickyComment, type Thread } from '../../../src/github/comments.ts';
import { withLock } from '../../../src/queue/lock.ts';
import type { Delivery } from '../../../src/webhooks/trigger.ts';
import { type Clone, openClone } from '../clone.ts';
import type { WorkerContext } from '../context.ts';

/** One attempt at one delivery. */
export interface Intake extends WorkerContext {
  delivery: Delivery;
  github: GitHub;
}

export function cloneOf({ github, services, settings }: Intake): Promise<Clone> {
  return openClone(github, { cacheFolder: services.cacheFolder, gitEnv: settings.gitEnv });
}

/** Settings with a mistake in them may have been meant to say so. */
export async function isDryRun(intake: Intake): Promise<boolean> {
  if (intake.settings.dryRun) return true;
  try {
    return (await (await cloneOf(intake)).config()).dryRun;
  } catch (error) {
    if (error instanceof UsageError) return true;
    throw error;
  }
}

/** Comments once for each `topic`; by default, once for this delivery. */
export function reply(
  { github, delivery, state }: Intake,
  thread: Thread,
  text: string,
  topic?: string,
): Promise<void> {
  const name = topic ?? `reply ${encodeURIComponent(delivery.id)}`;
  const lock = { name: `comment:${delivery.repositoryId}:${thread}:${name}`, owner: delivery.id };
  return withLock(state.redis, lock, () => stickyComment(github, thread, name).write(text));
}
