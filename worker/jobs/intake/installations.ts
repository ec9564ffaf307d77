import type { RepositoryRef } from '../../../src/domain/job.ts';
import { enqueueReadiness } from '../../../src/queue/readiness.ts';
import type { TriggerOf } from '../../../src/webhooks/trigger.ts';
import { cancelRuns } from '../cancel.ts';
import type { WorkerContext } from '../context.ts';
import type { Intake } from './intake.ts';

// Webhooks come late and out of order, so GitHub is asked before a repository counts as removed, or as back.

/** Records the repository's name and installation. False if the App has been taken off it. */
export async function noteRepository({ app, state }: WorkerContext, ref: RepositoryRef): Promise<boolean> {
  if (await state.repositories.isRemoved(ref.repositoryId)) {
    if ((await app.currentName(ref)) === null) return false;
    await state.repositories.setRemoved(ref.repositoryId, false);
  }
  await state.repositories.note(ref);
  return true;
}

export async function takeInstall(intake: Intake, { repositories }: TriggerOf<'installed'>): Promise<void> {
  const { installationId } = intake.delivery;
  for (const { id, name } of repositories) {
    const ref = { installationId, repositoryId: id, repository: name };
    if (await noteRepository(intake, ref)) await enqueueReadiness(intake.state, { ...ref, key: intake.delivery.id });
  }
}

export async function takeUninstall(intake: Intake, { repositories, ids }: TriggerOf<'uninstalled'>): Promise<void> {
  const { app, state, delivery } = intake;
  const runs = await state.runs.list(delivery.installationId);
  const known = (await state.repositories.list()).filter((ref) => ref.installationId === delivery.installationId);
  const named = [...runs, ...known].filter(
    (ref) => ids?.includes(ref.repositoryId) ?? repositories?.includes(ref.repository) ?? true,
  );
  for (const [repositoryId, ref] of new Map(named.map((ref) => [ref.repositoryId, ref]))) {
    const found = await app.findRepository(ref.repository);
    const served = found?.repositoryId === repositoryId ? found : null;
    if (served?.installationId === delivery.installationId) continue;
    // A transferred repository keeps its caches, but its runs hold the old installation's tokens.
    if (served) await state.repositories.note(served);
    else if (known.includes(ref)) await state.repositories.setRemoved(repositoryId, true);
    const concerned = runs.filter((run) => run.repositoryId === repositoryId);
    await cancelRuns(intake, concerned, 'The App was uninstalled.');
  }
}
