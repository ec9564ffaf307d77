import { eventsOf } from '../../src/domain/events.ts';
import { attemptsOf, turnsOf } from '../../src/runs/attempts.ts';
import type { Trace } from '../../src/runs/trace.ts';
import { signsOfBeingStuck } from './diagnosis/detect.ts';
import { renderPrompt } from './prompts/render.ts';
import type { Stop } from './tools/tool.ts';

const WARNINGS_BEFORE_STOP = 2;

/** Looks at the turn that just ended: warns an agent that is stuck, and stops one that stays so. */
export async function watch(trace: Trace): Promise<Stop | undefined> {
  const events = attemptsOf(trace.events).at(-1)?.events ?? [];
  const turns = turnsOf(events);
  const earlier = signsOfBeingStuck(turns.slice(0, -1)).map((sign) => sign.eventId);
  const finding = signsOfBeingStuck(turns).find((sign) => !earlier.includes(sign.eventId));
  if (!finding) return undefined;
  const warnings = eventsOf(events, 'finding.detected').filter((event) => event.finding.mode === finding.mode);
  const action = warnings.length < WARNINGS_BEFORE_STOP ? 'warned' : 'stopped';
  await trace.append({ type: 'finding.detected', finding, action });
  if (action === 'stopped') return { ending: 'stuck', reason: `The agent was stuck. ${finding.detail}` };
  await trace.append({ type: 'message.added', role: 'user', text: renderPrompt('stuck', { detail: finding.detail }) });
  return undefined;
}
