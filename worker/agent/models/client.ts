import OpenAI from 'openai';
import { fetch, type RequestInit } from 'undici';
import { createDispatcher } from '../../../sandbox/egress/dispatcher.ts';
import type { Upstream } from '../../../sandbox/egress/upstream.ts';

export interface Endpoint {
  apiKey: string;
  baseUrl?: string;
  upstream?: Upstream;
  /** The limit on one request, its body included. */
  timeoutMs: number;
}

/** Gemini wraps an error in an array, which the SDK would report as "no body". */
function unwrapArray(body: string): string {
  return /^\s*\[\s*(\{[\s\S]*\})\s*\]\s*$/.exec(body)?.[1] ?? body;
}

export function createClient({ apiKey, baseUrl, upstream, timeoutMs }: Endpoint): OpenAI {
  // Node's own fetch gives up on a slow model after 300 s, whatever the SDK is told.
  const dispatcher = createDispatcher(upstream, { headersTimeout: 0, bodyTimeout: 0 });

  async function patientFetch(url: string | URL | Request, init?: globalThis.RequestInit): Promise<Response> {
    const response = await fetch(String(url), { ...(init as RequestInit), dispatcher });
    const body = await response.text();
    return new Response((response.ok ? body : unwrapArray(body)) || null, {
      status: response.status,
      headers: [...response.headers],
    });
  }

  // The SDK's retries sleep through an abort and repeat quota errors, so we do our own.
  return new OpenAI({ apiKey, baseURL: baseUrl, timeout: timeoutMs, maxRetries: 0, fetch: patientFetch });
}
