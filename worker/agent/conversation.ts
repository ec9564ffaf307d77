import { branchTo, type TraceEvent } from '../../src/domain/events.ts';
import type { Message } from '../../src/domain/message.ts';

function extend(messages: Message[], event: TraceEvent): Message[] {
  switch (event.type) {
    case 'attempt.started':
      return [];
    case 'context.replaced':
      return event.messages;
    case 'message.added':
      return [...messages, { role: event.role, text: event.text, ...(event.images && { images: event.images }) }];
    case 'model.replied':
      return event.purpose === 'agent' ? [...messages, { role: 'assistant', ...event.reply }] : messages;
    case 'tool.returned':
      return [...messages, { role: 'tool', callId: event.callId, text: `[${event.id}] ${event.output}` }];
    default:
      return messages;
  }
}

/** The agent's conversation as it stood at an event, by default the latest. The trace is its only record. */
export function conversationAt(events: readonly TraceEvent[], eventId = events.at(-1)?.id ?? ''): Message[] {
  return branchTo(events, eventId).reduce(extend, []);
}
