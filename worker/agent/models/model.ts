import type { Purpose } from '../../../src/domain/events.ts';
import type { Message, Reply } from '../../../src/domain/message.ts';
import type { Usage } from '../../../src/domain/usage.ts';

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON schema. */
  parameters: Record<string, unknown>;
  /** Reads what a person types after the tool's name. */
  shortForm?(words: string): unknown;
}

export interface ModelRequest {
  messages: readonly Message[];
  tools: readonly ToolDefinition[];
  purpose?: Purpose;
  signal?: AbortSignal;
}

export interface ModelResponse {
  reply: Reply;
  usage: Usage;
}

export interface Model {
  readonly name: string;
  /** How many tokens a request may hold. */
  readonly contextTokens: number;
  /** A person is answering: every tool is open, and nothing second-guesses or repeats their attempt. */
  readonly interactive?: boolean;
  /** Retries passing faults by itself, and rejects with a `ModelError` for the rest. */
  complete(request: ModelRequest): Promise<ModelResponse>;
}

/**
 * `overflow`: the request is too long. `rejected`: the key, quota, model name or request is at fault, and retrying
 * cannot help. `unavailable`: the provider is down, and a later try may work.
 */
export type ModelFault = 'overflow' | 'rejected' | 'unavailable';

export class ModelError extends Error {
  override readonly name = 'ModelError';
  readonly fault: ModelFault;

  constructor(fault: ModelFault, message: string) {
    super(message);
    this.fault = fault;
  }
}

export interface Models {
  /** Writes patches, challenges them and diagnoses failed attempts. */
  main: Model;
  /** Reads code and history before a patch is written, where research is called for. */
  research: Model;
}
