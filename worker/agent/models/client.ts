import OpenAI from 'openai';
import { fetch, type RequestInit } from 'undici';
import { createDispatcher } from '../../../sandbox/egress/dispatcher.ts';
import type { Upstream } from '../../../sandbox/egress/upstream.ts';
import { ModelError } from './model.ts';

const LARGEST_ANSWER_MIB = 8;

export interface Endpoint {
  apiKey: string;
  baseUrl?: string;
  upstream?: Upstream;
  /** The limit on one request, its body included. No retry starts later than this after the first try. */
  timeoutMs: number;
}

/** Gemini wraps an error in an array, which the SDK would report as "no body". */
function unwrapArray(body: string): string {
  return /^\s*\[\s*(\{[\s\S]*\})\s*\]\s*$/.exec(body)?.[1] ?? body;
}

/** Counts the bytes after decompression, which no header announces. */
async function readBody(body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > LARGEST_ANSWER_MIB * 2 ** 20) {
      const remedy = 'Check OPENAI_BASE_URL, or set AGENT_FIX_OUTPUT_TOKENS.';
      throw new ModelError('rejected', `The model's server sent an answer over ${LARGEST_ANSWER_MIB} MiB. ${remedy}`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export function createClient({ apiKey, baseUrl, upstream, timeoutMs }: Endpoint): OpenAI {
  // Node's own fetch gives up on a slow model after 300 s, whatever the SDK is told.
  const dispatcher = createDispatcher(upstream, { headersTimeout: 0, bodyTimeout: 0 });

  async function patientFetch(url: string | URL | Request, init?: globalThis.RequestInit): Promise<Response> {
    const response = await fetch(String(url), { ...(init as RequestInit), dispatcher });
    const body = await readBody(response.body ?? []);
    return new Response((response.ok ? body : unwrapArray(body)) || null, {
      status: response.status,
      headers: [...response.headers],
    });
  }

  // The SDK's retries sleep through an abort and repeat quota errors, so we do our own.
  return new OpenAI({ apiKey, baseURL: baseUrl, timeout: timeoutMs, maxRetries: 0, fetch: patientFetch });
}
