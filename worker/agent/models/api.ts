import type OpenAI from 'openai';
import type { Reply } from '../../../src/domain/message.ts';
import type { ModelRequest } from './model.ts';

/** Each of these is sent only when the operator set it, since many models refuse some of them. */
export interface SamplingOptions {
  maxOutputTokens?: number;
  temperature?: number;
  reasoningEffort?: OpenAI.ReasoningEffort;
}

export interface ApiRequest extends ModelRequest, SamplingOptions {
  model: string;
}

export interface ApiResponse {
  reply: Reply;
  /** Absent when the server counted nothing. */
  tokens?: { input: number; cachedInput: number; output: number };
}

/** One wire format. It makes a single request, and leaves retrying to its caller. */
export type ModelApi = (client: OpenAI, request: ApiRequest) => Promise<ApiResponse>;
