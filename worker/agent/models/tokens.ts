import type { Message } from '../../../src/domain/message.ts';
import type { ModelRequest } from './model.ts';

export const CHARACTERS_PER_TOKEN = 4;
const TOKENS_PER_IMAGE = 1500;

function lengthOf(message: Message): number {
  if (message.role === 'user')
    return message.text.length + (message.images?.length ?? 0) * TOKENS_PER_IMAGE * CHARACTERS_PER_TOKEN;
  return message.text.length + (message.role === 'assistant' ? JSON.stringify(message.calls).length : 0);
}

export function estimateTokens({ messages, tools }: Pick<ModelRequest, 'messages' | 'tools'>): number {
  const characters = messages.reduce((sum, message) => sum + lengthOf(message), JSON.stringify(tools).length);
  return Math.ceil(characters / CHARACTERS_PER_TOKEN);
}
