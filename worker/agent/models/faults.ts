import OpenAI, { type APIError } from 'openai';
import { z } from 'zod';
import { messageOf } from '../../../src/domain/errors.ts';
import { scrubSecrets } from '../../../src/domain/scrub.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { ModelError } from './model.ts';

/** Only OpenAI gives an overflow a code of its own. These words spare the others a trial request. */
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

/** The server answered 200 with something that is no reply, as a gateway in trouble does. */
class GarbledAnswer extends Error {}

/** Validates a 200 answer, which may instead hold an error or a gateway's HTML. */
export function parseAnswer<Answer>(schema: z.ZodType<Answer>, body: unknown): Answer {
  const parsed = schema.safeParse(body);
  if (parsed.success) return parsed.data;
  const error = embeddedErrorSchema.safeParse(body).data;
  if (!error) throw new GarbledAnswer(`an answer that is no completion: ${JSON.stringify(body)}`);
  const status = typeof error.code === 'number' && error.code >= 400 ? error.code : 502;
  throw OpenAI.APIError.generate(status, { error }, undefined, new Headers());
}

function detailOf(error: unknown): string {
  return oneLine(scrubSecrets(messageOf(error)), 400);
}

export function overflow(error: unknown): ModelError {
  return new ModelError('overflow', `The request is too long for the model: ${detailOf(error)}`);
}

function isOverflow({ status, code, type, message }: APIError): boolean {
  return status === 413 || OVERFLOW.test(`${code} ${type} ${message}`);
}

export function isUnexplainedRefusal(error: unknown): boolean {
  if (!(error instanceof OpenAI.APIError) || (error.status !== 400 && error.status !== 422)) return false;
  return !isOverflow(error) && !/content_filter|content_policy|invalid_prompt/.test(`${error.code}`);
}

export function refusesSignedReasoning(error: unknown): boolean {
  return error instanceof OpenAI.BadRequestError && /signature|thinking|encrypted/i.test(error.message);
}

/** Groq refuses its own model's malformed call, where other servers pass it on. Returns what the model wrote. */
export function failedGeneration(error: unknown): string | null {
  if (!(error instanceof OpenAI.APIError) || error.code !== 'tool_use_failed') return null;
  return z.object({ failed_generation: z.string() }).safeParse(error.error).data?.failed_generation ?? '';
}

/** Throws an error that is our own bug, which no server should be blamed for. */
export function classify(error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  const detail = detailOf(error);
  if (error instanceof GarbledAnswer || error instanceof SyntaxError) {
    return new ModelError('unavailable', `The model's server is not answering: ${detail}`);
  }
  if (!(error instanceof OpenAI.APIError)) throw error;
  if (error.cause instanceof ModelError) return error.cause;
  if (isOverflow(error)) return overflow(error);
  const { status, code, type } = error;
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
