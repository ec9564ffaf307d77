import type { Message } from '../../../src/domain/message.ts';
import type { ModelRequest } from './model.ts';

export const CHARACTERS_PER_TOKEN = 4;

function lengthOf(message: Message): number {
  return message.text.length + (message.role === 'assistant' ? JSON.stringify(message.calls).length : 0);
}

export function estimateTokens({ messages, tools }: Pick<ModelRequest, 'messages' | 'tools'>): number {
  const characters = messages.reduce((sum, message) => sum + lengthOf(message), JSON.stringify(tools).length);
  return Math.ceil(characters / CHARACTERS_PER_TOKEN);
}
