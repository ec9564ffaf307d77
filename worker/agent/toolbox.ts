import { failuresOf } from '../../src/domain/check-run.ts';
import type { Config } from '../../src/domain/config.ts';
import type { TraceEvent } from '../../src/domain/events.ts';
import { turnsOf } from '../../src/runs/attempts.ts';
import { focusedStep } from '../observe/runners/focus.ts';
import { commandTimeoutMs, type Investigation } from '../pipeline/run.ts';
import type { Workspace } from '../replay/environment/workspace.ts';
import type { Model } from './models/model.ts';
import { filesInFocus } from './research/focus.ts';
import type { Memory } from './research/memory.ts';
import { openSymbolIndex, type SymbolIndex } from './research/symbol-index.ts';
import { judge } from './submission.ts';
import { createBlameTool } from './tools/blame.ts';
import { createDebugTool } from './tools/debug.ts';
import { createEditTool } from './tools/edit.ts';
import { createEvalTool } from './tools/eval.ts';
import { createGiveUpTool } from './tools/give-up.ts';
import { createGrepTool } from './tools/grep.ts';
import { createListdirTool } from './tools/listdir.ts';
import { createProcessTool } from './tools/process.ts';
import { createRememberTool } from './tools/remember.ts';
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
  debugging: Tool[];
}

export interface ToolboxParts {
  run: Investigation;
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
  const debug = createDebugTool({
    workspace,
    timeoutMs,
    defaultStep: () => focusedStep(workspace, run.baseline, failuresOf(run.baseline)),
  });
  return {
    always: [
      createViewTool(sandbox, debug.breakpointLines),
      createGrepTool(sandbox, focus),
      createListdirTool(sandbox),
      createGiveUpTool(),
    ],
    researching: [
      createSearchDefinitionTool({ history: environment, openIndex, focus, frames }),
      createSearchCommitsTool(environment, focus),
      createBlameTool(environment),
      createShowCommitTool(environment),
      createRememberTool(memory, isResearching),
    ],
    patching: [
      createShellTool(workspace, timeoutMs),
      createEditTool(sandbox),
      createEvalTool(workspace, run.baseline, timeoutMs),
      createSubmitTool(async (writeUp) => judge(run, model, await workspace.snapshot(), writeUp)),
    ],
    debugging: [debug, createProcessTool(workspace)],
  };
}

/** An edit has failed when the check or the proof is still red after it. */
function failedEdits(events: readonly TraceEvent[]): number {
  const turns = turnsOf(events);
  const stillRed = turns.flatMap(({ checkpoint, calls }, index) => {
    const edited = calls.some(({ called }) => called.tool === 'edit');
    const files = turns[index + 1]?.checkpoint.patch ?? (edited ? 'the latest edit' : checkpoint.patch);
    return calls.some(({ returned }) => returned?.details?.passed === false) ? [files] : [];
  });
  return new Set(stillRed.filter((files) => files !== turns[0]?.checkpoint.patch)).size;
}

export function isDebuggerOffered(setting: Config['agent']['debugger'], events: readonly TraceEvent[]): boolean {
  return typeof setting === 'number' ? failedEdits(events) >= setting : setting === 'always';
}
