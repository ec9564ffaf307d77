import { failuresOf } from '../../src/domain/check-run.ts';
import type { Step } from '../../src/domain/plan.ts';
import { focusedStep, withCheckInterpreter } from '../observe/runners/focus.ts';
import type { Workspace } from '../replay/environment/workspace.ts';
import type { Model } from './models/model.ts';
import { ownTestEvidence } from './own-test-evidence.ts';
import { filesInFocus } from './research/focus.ts';
import type { Memory } from './research/memory.ts';
import { openSymbolIndex, type SymbolIndex } from './research/symbol-index.ts';
import { type AgentRun, commandTimeoutMs } from './run.ts';
import { judge } from './submission.ts';
import { afterFailedEdits, answeringByStopping, isAsked, onceResolved, withInstructions } from './tool-rules.ts';
import { createBlameTool } from './tools/blame.ts';
import { createDebugTool } from './tools/debug.ts';
import { createValuesTool } from './tools/debug-values.ts';
import { createEditTool } from './tools/edit.ts';
import { createEvalTool } from './tools/eval.ts';
import { createGiveUpTool } from './tools/give-up.ts';
import { createGrepTool } from './tools/grep.ts';
import { createListdirTool } from './tools/listdir.ts';
import { createProcessTool } from './tools/process.ts';
import { createRememberTool } from './tools/remember.ts';
import { createReplyTool } from './tools/reply.ts';
import { createSearchCommitsTool } from './tools/search-commits.ts';
import { createSearchDefinitionTool } from './tools/search-definition.ts';
import { createShellTool } from './tools/shell.ts';
import { createShowCommitTool } from './tools/show-commit.ts';
import { createSubmitTool } from './tools/submit.ts';
import type { Tool } from './tools/tool.ts';
import { createViewTool } from './tools/view.ts';

/** Every tool of one attempt, grouped by when it is offered. */
export interface Toolbox {
  always: Tool[];
  researching: Tool[];
  patching: Tool[];
  /** For tasks from GitHub, where people can ask. */
  replying: Tool[];
  debugging: Tool[];
}

export interface ToolboxParts {
  run: AgentRun;
  model: Model;
  workspace: Workspace;
  memory: Memory;
  isResearching(): boolean;
}

export function createToolbox({ run, model, workspace, memory, isResearching }: ToolboxParts): Toolbox {
  const { sandbox } = workspace;
  const { environment, task, frames } = run;
  const timeoutMs = commandTimeoutMs(run);
  const focus = (): string[] => filesInFocus(run.trace.events, frames);
  const openIndex = (): Promise<SymbolIndex> =>
    openSymbolIndex({
      environment,
      cacheFolder: run.services.cacheFolder,
      repositoryName: task.repository,
      trusted: task.trusted,
    });
  const likeCheck = (step: Step): Promise<Step> => withCheckInterpreter(workspace, run.baseline, step);
  const debugParts = {
    workspace,
    likeCheck,
    timeoutMs,
    defaultStep: () => focusedStep(workspace, run.baseline, failuresOf(run.baseline)),
  };
  const debug = createDebugTool(debugParts);
  return {
    always: [
      withInstructions(createViewTool(sandbox, debug.breakpointLines), run),
      createGrepTool(sandbox, focus),
      createListdirTool(sandbox),
      answeringByStopping(createGiveUpTool(), run, workspace),
    ],
    researching: [
      createSearchDefinitionTool({ history: environment, openIndex, focus, frames }),
      createSearchCommitsTool(environment, focus),
      createBlameTool(environment),
      createShowCommitTool(environment),
      createRememberTool(memory, isResearching),
    ],
    patching: [
      createShellTool(workspace, timeoutMs, likeCheck),
      withInstructions(createEditTool(sandbox), run),
      createEvalTool(workspace, run.baseline, timeoutMs, ownTestEvidence(run, workspace)),
      onceResolved(
        createSubmitTool(async (writeUp) => judge(run, model, await workspace.snapshot(), writeUp)),
        run,
        workspace,
      ),
    ],
    replying: [createReplyTool(isAsked(task))],
    debugging: [createValuesTool(debugParts), debug, createProcessTool(workspace)],
  };
}

/**
 * What a conversation is offered from its first call to its last, and so is every branch of it: a changed list would
 * void the provider's cache and its signed reasoning.
 */
export function offeredTools(toolbox: Toolbox, run: AgentRun, researching: boolean): Tool[] {
  if (researching) return [...toolbox.always, ...toolbox.researching];
  const setting = run.config.agent.debugger;
  const debugging = setting === 'never' ? [] : toolbox.debugging;
  const gated = typeof setting === 'number' ? debugging.map((tool) => afterFailedEdits(tool, setting, run)) : debugging;
  const replying = run.task.webUrl === undefined && !run.task.revision ? [] : toolbox.replying;
  return [...toolbox.always, ...toolbox.patching, ...replying, ...gated];
}
