import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import type { Triage } from '../../src/domain/triage.ts';

export function triageText(text: string): Triage {
  const excerpt = stripVTControlCharacters(text.slice(-16_000)).slice(-8000);
  const signature = createHash('sha256').update(excerpt.replace(/\d+/g, '')).digest('hex').slice(0, 16);
  return { kind: 'unknown', excerpt, failingTests: [], locations: [], reason: 'Only the tail was read.', signature };
}

export async function triageLog(chunks: AsyncIterable<Uint8Array>): Promise<Triage> {
  const decoder = new TextDecoder();
  let tail = '';
  for await (const chunk of chunks) tail = (tail + decoder.decode(chunk, { stream: true })).slice(-16_000);
  return triageText(tail);
}
