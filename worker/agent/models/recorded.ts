import { eventsOf, lastEvent, type TraceEvent } from '../../../src/domain/events.ts';
import { type Model, ModelError, type ModelRequest, type ModelResponse } from './model.ts';

/** Gives a run's recorded replies again, in order. Returns null for a run that had no model. */
export function recordedModel(events: readonly TraceEvent[]): Model | null {
  const name = lastEvent(events, 'run.started')?.model;
  if (!name) return null;
  const remaining = eventsOf(events, 'model.replied');
  return {
    name,
    contextTokens: Infinity,
    interactive: name === 'human',

    async complete({ purpose }: ModelRequest): Promise<ModelResponse> {
      const index = remaining.findIndex((event) => event.purpose === purpose);
      const [recorded] = index < 0 ? [] : remaining.splice(index, 1);
      if (!recorded) throw new ModelError('rejected', 'The recording has no further reply.');
      // The recorded usage still counts, so that the run meets its limits where the recorded one did.
      return { reply: recorded.reply, usage: recorded.usage };
    },
  };
}
