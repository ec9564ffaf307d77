import { onTestFinished } from 'vitest';
import { createDebugTool } from '../../worker/agent/tools/debug.ts';
import { environmentOf } from '../support/environment.ts';

/** The debug tool on a workspace. `debug` takes a short form or an input, and gives the output. */
export function consoleOn(workspace, command, timeoutMs = 200_000) {
  const defaultStep = async () => ({ phase: 'check', run: command, cwd: '.', env: {} });
  const tool = createDebugTool({ workspace, defaultStep, timeoutMs });
  onTestFinished(() => tool.close());
  async function debug(call) {
    return (await tool.run(typeof call === 'string' ? tool.shortForm(call) : call)).output;
  }
  return { tool, debug };
}

export async function workspaceOf(files, command, driver) {
  return (await environmentOf(files, { command, driver })).open();
}

export async function debugProject(files, command, driver) {
  const workspace = await workspaceOf(files, command, driver);
  onTestFinished(() => workspace.close());
  return { workspace, ...consoleOn(workspace, command) };
}
