import { z } from 'zod';
import { isBot } from '../github/accounts.ts';
import type { Trigger } from './trigger.ts';

const buttonEvent = z.object({
  sender: z.object({ login: z.string(), type: z.string().optional() }),
  check_run: z.object({ external_id: z.string().nullish() }),
  requested_action: z.object({ identifier: z.string() }).optional(),
});

/** Unlike the other buttons, this one means the very run whose patch is shown beside it. */
export function readReleaseButton(payload: unknown): Trigger | null {
  const { sender, check_run: check, requested_action: button } = buttonEvent.parse(payload);
  const runId = check.external_id?.split('/')[1];
  return button?.identifier === 'release' && runId && !isBot(sender)
    ? { kind: 'release', actor: sender.login, runId }
    : null;
}
