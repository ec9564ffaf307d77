import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { ProcessGroup } from '../../observe/processes/process-group.ts';
import type { Workspace } from '../../replay/environment/workspace.ts';
import type { Tool, ToolResult } from './tool.ts';

/** Long enough for a process to print its first lines or fail at once, which saves a call to read them. */
const SETTLE_MS = 500;
const LINES = { read: 60, afterStart: 15 };

const input = z.object({
  action: z.enum(['start', 'stop', 'pause', 'resume', 'read']),
  name: z.string().optional(),
  command: z.string().optional(),
});
type Input = z.infer<typeof input>;

export function createProcessTool(workspace: Workspace): Tool<Input> {
  const group = new ProcessGroup(workspace);

  async function act({ action, name, command }: Input): Promise<string> {
    if (action === 'read') return group.read(LINES.read, name || undefined);
    if (!name) throw new Error(`To ${action} a process, give its name.`);
    if (action === 'start') {
      if (!command) throw new Error('To start a process, give its command.');
      await group.start(name, command);
      await sleep(SETTLE_MS);
      return group.read(LINES.afterStart, name);
    }
    if (action === 'stop') await group.stop(name);
    else group.setPaused(name, action === 'pause');
    return '';
  }

  return {
    name: 'process',
    description: 'Control named background processes. `read` without a name merges all their logs.',
    input,
    shortForm(words: string): unknown {
      const [, action, name, command] = /^(\S*)\s*(\S+)?\s*(.+)?$/s.exec(words.trim()) ?? [];
      return { action: action || 'read', name, command };
    },
    async run(call: Input): Promise<ToolResult> {
      return { output: `${await act(call)}\n[${group.describe()}]`.trimStart() };
    },
    close: async () => group.close(),
  };
}
