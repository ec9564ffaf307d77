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
