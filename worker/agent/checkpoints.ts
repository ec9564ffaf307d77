import type { Workspace } from '../replay/environment/workspace.ts';
import { type AgentRun, commandTimeoutMs } from './run.ts';
import type { Tool } from './tools/tool.ts';

/** The part of a checkpoint that is not the conversation. */
export interface SavedState {
  patch: string;
  toolState: Record<string, unknown>;
}

export interface Checkpoints {
  /** Records the files and the tools' state. While the files stay as they are, it stores no new patch. */
  save(): Promise<void>;
  /** Returns false when the patch does not apply to this run's commit; the files are then left as they were. */
  restore(state: SavedState): Promise<boolean>;
  changedFiles(): Promise<string[]>;
}

export function createCheckpoints(run: AgentRun, workspace: Workspace, tools: readonly Tool[]): Checkpoints {
  const { repository, task, trace } = run;
  let latest: { tree: string; patch: string } | undefined;

  return {
    async save(): Promise<void> {
      const tree = await workspace.snapshot();
      if (latest?.tree !== tree)
        latest = { tree, patch: await trace.saveBlob(await repository.diff(task.commit, tree)) };
      const states = tools.flatMap((tool) => (tool.saveState ? [[tool.name, tool.saveState()]] : []));
      await trace.append({ type: 'checkpoint.saved', patch: latest.patch, toolState: Object.fromEntries(states) });
    },

    async restore({ patch, toolState }: SavedState): Promise<boolean> {
      for (const tool of tools) {
        if (Object.hasOwn(toolState, tool.name)) tool.restoreState?.(toolState[tool.name]);
      }
      if (patch === '') return true;
      const applied = await repository.applyPatch(task.commit, patch);
      if ('error' in applied) return false;
      await workspace.checkout(applied.tree);
      // A checkout commits the tree, and the agent expects `git diff` to show its work.
      await workspace.sandbox.run({ argv: ['git', 'reset', '--quiet', task.commit], timeoutMs: commandTimeoutMs(run) });
      return true;
    },

    async changedFiles(): Promise<string[]> {
      const changes = await repository.changes(task.commit, await workspace.snapshot());
      return changes.map((change) => change.path);
    },
  };
}
