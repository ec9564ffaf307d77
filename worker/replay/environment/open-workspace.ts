import { resolveRevision } from '../../code/git/trees.ts';
import { type LayerOptions, type Revision, Session } from './session.ts';
import type { Environment, Workspace } from './workspace.ts';

export interface WorkspaceSpec extends Revision {
  layer: string;
  /** The revision's manifests are not the layer's. */
  manifestsDiffer: boolean;
}

/** What the layer's steps made from its own sources is removed for any other, and made again if an install made it. */
export function openWorkspace(
  environment: Environment,
  options: LayerOptions,
  spec: WorkspaceSpec,
): Promise<Workspace> {
  return Session.open(options, spec, async (session) => {
    const { record, worktree } = session;
    const isOtherTree = record?.tree !== (await resolveRevision(options.repository, spec.revision, 'tree'));
    if (isOtherTree) await worktree.remove(record?.products ?? []);
    if (spec.manifestsDiffer || (isOtherTree && record?.installMakes)) {
      await session.install();
      await worktree.claimEdits();
      await worktree.claimCreated();
      await worktree.checkout(spec.revision);
    } else {
      for (const step of spec.blueprint.plan.steps) {
        if (step.phase === 'install' && record?.starters.includes(step.id ?? '')) await session.installStep(step);
      }
    }
    return session.workspaceOf(environment);
  });
}
