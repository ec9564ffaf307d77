import { z } from 'zod';
import { lastEvent } from '../../../src/domain/events.ts';
import type { Message } from '../../../src/domain/message.ts';
import { clip, oneLine } from '../../../src/domain/text.ts';
import type { Call } from '../../../src/runs/attempts.ts';
import type { Trace } from '../../../src/runs/trace.ts';

const itemSchema = z.object({
  /** The event that it came from. Notes made in one call are told apart as `e12.1`, `e12.2`. */
  id: z.string(),
  kind: z.enum(['query', 'definition', 'finding', 'hypothesis']),
  /** A note in full; for a result, the call that produced it. */
  text: z.string(),
});
type Item = z.infer<typeof itemSchema>;

/** What each tool's result is remembered as. A definition stays open in full; of a query only the question does. */
const KIND_OF_RESULT: Readonly<Record<string, Item['kind']>> = {
  view: 'definition',
  search_definition: 'definition',
  show_commit: 'definition',
  blame: 'definition',
  grep: 'query',
  search_commits: 'query',
};
const MOST_QUERIES = 30;
const OPEN_CHARACTERS = 40_000;

export interface Memory {
  observe(call: Call): void;
  note(kind: 'finding' | 'hypothesis', text: string): void;
  drop(ids: readonly string[]): void;
  /** One line for each item. */
  index(): string;
  /** The notes and queries, then the open definitions in full, as far as `conversation` still holds them. */
  recall(conversation: readonly Message[]): string;
  save(): unknown;
  restore(state: unknown): void;
}

function lineFor({ id, kind, text }: Item): string {
  return `[${id}] ${kind}: ${text}`;
}

export function createMemory(trace: Pick<Trace, 'events'>): Memory {
  let items: Item[] = [];

  function openDefinitions(conversation: readonly Message[]): string[] {
    const results = conversation.filter((message) => message.role === 'tool');
    const open = items
      .filter((item) => item.kind === 'definition')
      .flatMap((item) => results.findLast((message) => message.text.startsWith(`[${item.id}] `))?.text ?? []);
    const total = open.reduce((sum, text) => sum + text.length, 0);
    return open.map((text) => clip(text, Math.ceil(text.length * Math.min(1, OPEN_CHARACTERS / total))));
  }

  return {
    observe({ called, returned }: Call): void {
      const kind = KIND_OF_RESULT[called.tool];
      if (!kind || !returned || returned.failed) return;
      const text = oneLine(`${called.tool} ${JSON.stringify(called.input)}`, 160);
      const stale = items.filter((item) => item.kind === 'query').slice(0, 1 - MOST_QUERIES);
      items = [...items.filter((item) => item.text !== text && !stale.includes(item)), { id: returned.id, kind, text }];
    },

    note(kind: 'finding' | 'hypothesis', text: string): void {
      const eventId = lastEvent(trace.events, 'tool.called')?.id;
      const siblings = items.filter((item) => item.id.startsWith(`${eventId}.`));
      items.push({ id: `${eventId}.${siblings.length + 1}`, kind, text });
    },

    drop(ids: readonly string[]): void {
      items = items.filter((item) => !ids.includes(item.id));
    },

    index: () => items.map(lineFor).join('\n'),

    recall(conversation: readonly Message[]): string {
      const notes = items.filter((item) => item.kind !== 'definition').map(lineFor);
      return [notes.join('\n'), ...openDefinitions(conversation)].filter(Boolean).join('\n\n');
    },

    save: () => [...items],

    restore(state: unknown): void {
      items = z.array(itemSchema).parse(state);
    },
  };
}
