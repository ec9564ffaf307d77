import type OpenAI from 'openai';
import type { Reply } from '../../../src/domain/message.ts';
import type { ModelRequest } from './model.ts';

/** What one server accepts of one model. It starts as a guess, and the server's refusals correct it. */
export interface Dialect {
  api: 'chat' | 'responses' | 'messages';
  /** The wire formats that the server has turned out not to serve, or that the operator ruled out. */
  closedApis: readonly Dialect['api'][];
  reasoningEffort?: OpenAI.ReasoningEffort;
  /** The effort is our default, and so may be given up. */
  effortIsDefault: boolean;
  encryptedReasoning: boolean;
  /** Local servers know only `max_tokens`, and reasoning models only its successor. */
  outputLimitName: 'max_tokens' | 'max_completion_tokens';
  /** Claude caches a prompt only up to a marked place. */
  cacheMarks: boolean;
  images: boolean;
}

/** Each of these is sent only when the operator set it, since many models refuse some of them. */
export interface SamplingOptions {
  maxOutputTokens?: number;
  temperature?: number;
}

export interface ApiRequest extends ModelRequest, SamplingOptions {
  model: string;
  dialect: Dialect;
}

export interface TokenCounts {
  /** All of the input, with what was read from the cache or written to it. */
  input: number;
  cachedInput: number;
  cacheWrites?: number;
  output: number;
}

export interface ApiResponse {
  reply: Reply;
  /** Absent when the server counted nothing. */
  tokens?: TokenCounts;
}

/** One wire format. It makes a single request, and leaves retrying to its caller. */
export type ModelApi = (client: OpenAI, request: ApiRequest) => Promise<ApiResponse>;

export const CACHE_MARK = { cache_control: { type: 'ephemeral' } } as const;
