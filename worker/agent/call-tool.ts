import { z } from 'zod';
import { messageOf } from '../../src/domain/errors.ts';
import type { ToolCall } from '../../src/domain/message.ts';
import { ModelError } from './models/model.ts';
import type { Tool, ToolResult } from './tools/tool.ts';

function wrongCall(fault: 'tool' | 'format' | 'arguments', output: string): ToolResult {
  return { failed: true, output, details: { fault } };
}

/** The call's arguments, or undefined when they are not JSON. Models send null for what they mean to leave out. */
export function argumentsOf(call: ToolCall): unknown {
  try {
    return JSON.parse(call.arguments.trim() || '{}', (_key, value) => value ?? undefined) ?? {};
  } catch {
    return undefined;
  }
}

/** Runs one call. Whatever is wrong with it comes back as a result that the model can learn from. */
export async function callTool(call: ToolCall, tools: readonly Tool[], signal: AbortSignal): Promise<ToolResult> {
  const tool = tools.find((candidate) => candidate.name === call.name);
  if (!tool)
    return wrongCall('tool', `There is no tool ${call.name}. Use ${tools.map(({ name }) => name).join(', ')}.`);
  const given = argumentsOf(call);
  if (given === undefined) return wrongCall('format', 'The arguments are not valid JSON. Were they cut off?');
  const input = tool.input.safeParse(given);
  if (!input.success)
    return wrongCall('arguments', `Wrong arguments for ${tool.name}:\n${z.prettifyError(input.error)}`);
  try {
    return await tool.run(input.data);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof ModelError) throw error;
    return { failed: true, output: messageOf(error) };
  }
}
