import { z } from 'zod';
import type { Step } from '../../src/domain/plan.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Tool, ToolResult } from './tool.ts';

export interface DebugToolParts {
  workspace: Workspace;
  /** The failing test's command. */
  defaultStep(): Promise<Step>;
  timeoutMs: number;
}

export type DebugTool = Tool & { breakpointLines(path: string): Promise<number[]> };

export function createDebugTool({ defaultStep }: DebugToolParts): DebugTool {
  return {
    name: 'debug',
    description: 'Run the failing test under a debugger.',
    input: z.object({}),
    breakpointLines: async () => [],
    async run(): Promise<ToolResult> {
      return { failed: true, output: `No debugger fits \`${(await defaultStep()).run}\`.` };
    },
  };
}
