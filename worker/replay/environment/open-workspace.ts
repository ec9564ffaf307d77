import { resolveRevision } from '../../code/git/trees.ts';
import { type LayerOptions, type Revision, Session } from './session.ts';
import { type Environment, SetupFailure, type Workspace } from './workspace.ts';

export interface WorkspaceSpec extends Revision {
  layer?: string;
  /** The revision's manifests are not the layer's. */
  manifestsDiffer: boolean;
}

/** What the layer's steps made from its own sources is removed for any other, and made again if an install made it. */
async function bringUpToDate(session: Session, { repository }: LayerOptions, spec: WorkspaceSpec): Promise<void> {
  const { record, worktree } = session;
  const isOtherTree = record?.tree !== (await resolveRevision(repository, spec.revision, 'tree'));
  if (isOtherTree) await worktree.remove(record?.products ?? []);
  if (!record || spec.manifestsDiffer || (isOtherTree && record.installMakes)) {
    await session.install();
    await worktree.claimEdits();
    await worktree.claimCreated();
    return worktree.checkout(spec.revision);
  }
  for (const step of spec.blueprint.plan.steps) {
    if (step.phase === 'install' && record.starters.includes(step.id ?? '')) await session.installStep(step);
  }
}

export async function openWorkspace(
  environment: Environment,
  options: LayerOptions,
  spec: WorkspaceSpec,
): Promise<Workspace> {
  try {
    return await Session.open(options, spec, async (session) => {
      await bringUpToDate(session, options, spec);
      return session.workspaceOf(environment);
    });
  } catch (error) {
    // The layer's install steps have run in it before, and one of them may not bear running twice.
    if (!(error instanceof SetupFailure && spec.layer)) throw error;
    return openWorkspace(environment, options, { ...spec, layer: undefined });
  }
}
