import { RequestError } from '@octokit/request-error';
import { z } from 'zod';
import { messageOf } from '../../src/domain/errors.ts';
import { codeBlock, defuse } from '../../src/domain/markdown.ts';
import { outcomeSchema } from '../../src/domain/result.ts';
import { holdsSecret, scrub } from '../../src/domain/scrub.ts';
import { clip } from '../../src/domain/text.ts';
import { paragraphs } from '../report/parts.ts';

/** How a run ended, in the words of its status comment. */
export const endingSchema = z.object({
  /** `ignored` leaves no comment: nobody asked, and nothing was done. */
  kind: z.enum([...outcomeSchema.options, 'withheld', 'checked', 'declined', 'ignored', 'error']),
  /** One plain line. */
  headline: z.string(),
  /** The reason and the next step, in Markdown that is safe to post. */
  text: z.string(),
  /** Set when the text opens with a headline of its own. */
  headed: z.boolean().optional(),
  /** The check run gets an Apply button. */
  applicable: z.boolean().optional(),
  /** The check run's colour; neutral when left out, as the repaired commit itself stays red. */
  conclusion: z.enum(['success', 'failure', 'neutral']).optional(),
});
export type Ending = z.infer<typeof endingSchema>;

export const RERUN = '`/agent-fix rerun`';
const MAX_SHOWN_PATCH = 30_000;

export function declined(headline: string, text: string): Ending {
  return { kind: 'declined', headline, text };
}

export function ignored(headline: string): Ending {
  return { kind: 'ignored', headline, text: '' };
}

export function cancelled(reason: string): Ending {
  return { kind: 'cancelled', headline: 'Cancelled', text: `${reason} To start again, comment ${RERUN}.` };
}

/** Shows a patch that was not pushed, and says where its exact bytes are. */
export function keptPatch(runId: string, patch: string, publicUrl?: string): string {
  const download = publicUrl ? `[download it](${publicUrl}/runs/${runId}.patch), or run ` : '';
  const where = `The patch is kept with the run: ${download}\`agent-fix runs show ${runId} --patch\`.`;
  if (holdsSecret(patch)) return `${where} It is not shown here, as some of its lines look like a secret.`;
  if (patch.length > MAX_SHOWN_PATCH) return `${where} It is too long to show here.`;
  const advice =
    defuse(patch) === patch ? '' : ' Apply that copy; this one was altered so that GitHub shows it as text.';
  return paragraphs(where + advice, codeBlock(patch, 'diff'));
}

/** GitHub's message alone, such as "Not Found", does not say what was asked of it. */
export function describeFault(error: unknown): string {
  if (!(error instanceof RequestError && error.response)) return messageOf(error);
  const { method, url } = error.request;
  return `GitHub answered ${error.status} to ${method} ${URL.parse(url)?.pathname}: ${error.message}`;
}

export function quotedError(error: unknown): string {
  return codeBlock(clip(scrub(describeFault(error)), 2000));
}

export function failed(error: unknown): Ending {
  const text = paragraphs(quotedError(error), `Once that is fixed, comment ${RERUN}.`);
  return { kind: 'error', headline: 'The run could not finish', text };
}
