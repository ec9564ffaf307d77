import { z } from 'zod';
import type { Trigger } from './trigger.ts';

const repositories = z.array(z.object({ id: z.number(), full_name: z.string() })).optional();
const installationEvent = z.object({
  repositories,
  repositories_added: repositories,
  repositories_removed: repositories,
});

export function readInstall(payload: unknown): Trigger {
  const event = installationEvent.parse(payload);
  const added = event.repositories_added ?? event.repositories ?? [];
  return { kind: 'installed', repositories: added.map(({ id, full_name }) => ({ id, name: full_name })) };
}

export function readUninstall(payload: unknown): Trigger {
  const removed = installationEvent.parse(payload).repositories_removed;
  // When an installation goes from all repositories to chosen ones, GitHub lists none as removed.
  if (!removed?.length) return { kind: 'uninstalled', repositories: null };
  return {
    kind: 'uninstalled',
    repositories: removed.map(({ full_name }) => full_name),
    ids: removed.map(({ id }) => id),
  };
}
