import OpenAI from 'openai';
import { z } from 'zod';
import { messageOf } from '../../../src/domain/errors.ts';
import { scrubSecrets } from '../../../src/domain/scrub.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { ModelError } from './model.ts';

/** Only OpenAI gives an overflow a code of its own. Other servers have to be known by their words. */
const OVERFLOW =
  /context_length_exceeded|exceed_context_size|maximum context length|exceeds the (context window|available context size)|prompt is too long|input token count.*exceeds/i;
const PASSING_STATUSES = new Set([408, 409, 429]);
const REMEDIES: Readonly<Record<number, string>> = {
  401: 'Check OPENAI_API_KEY.',
  402: "Add credit to the provider's account.",
  403: 'Check that OPENAI_API_KEY may use this model.',
  404: 'Check AGENT_FIX_MODEL, OPENAI_BASE_URL and AGENT_FIX_MODEL_API.',
  429: "Add credit to the provider's account, or raise its quota.",
};
const DEFAULT_REMEDY = 'Check AGENT_FIX_MODEL and AGENT_FIX_MODEL_API, and that the server has tool calls turned on.';

const errorSchema = z.looseObject({ code: z.unknown().optional(), message: z.string().optional() });
const embeddedErrorSchema = z.union([
  z.object({ error: errorSchema }).transform(({ error }) => error),
  z.object({ choices: z.tuple([z.object({ error: errorSchema })]) }).transform(({ choices }) => choices[0].error),
]);

/** Validates a 200 answer, which may instead hold an error or a gateway's HTML. */
export function parseAnswer<Answer>(schema: z.ZodType<Answer>, body: unknown): Answer {
  const parsed = schema.safeParse(body);
  if (parsed.success) return parsed.data;
  const error = embeddedErrorSchema.safeParse(body).data;
  if (!error) throw new Error(`an answer that is no completion: ${JSON.stringify(body)}`);
  const status = typeof error.code === 'number' && error.code >= 400 ? error.code : 502;
  throw OpenAI.APIError.generate(status, { error }, undefined, new Headers());
}

export function classify(error: unknown): ModelError {
  const detail = oneLine(scrubSecrets(messageOf(error)), 400);
  const { status, code, type } = error instanceof OpenAI.APIError ? error : { status: undefined, code: '', type: '' };
  if (status === 413 || OVERFLOW.test(`${code} ${type} ${detail}`)) {
    return new ModelError('overflow', `The request is too long for the model: ${detail}`);
  }
  const outOfQuota = code === 'insufficient_quota' || type === 'insufficient_quota';
  if (status === undefined || status >= 500 || (PASSING_STATUSES.has(status) && !outOfQuota)) {
    return new ModelError('unavailable', `The model's server is not answering: ${detail}`);
  }
  return new ModelError(
    'rejected',
    `The model's server refused the request: ${detail} ${REMEDIES[status] ?? DEFAULT_REMEDY}`,
  );
}

export function retryAfterMs(error: unknown): number {
  const seconds = error instanceof OpenAI.APIError ? Number(error.headers?.get('retry-after')) : 0;
  return Number.isFinite(seconds) ? seconds * 1000 : 0;
}
