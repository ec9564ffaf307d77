import OpenAI from 'openai';
import type { Dialect } from './api.ts';
import { hostOf, makerOf } from './catalogue.ts';

const APIS = ['chat', 'responses', 'messages'] as const;
const NATIVE_APIS: Readonly<Record<string, Dialect['api']>> = {
  openai: 'responses',
  azure: 'responses',
  anthropic: 'messages',
};

export interface DialectSettings {
  name: string;
  baseUrl?: string;
  api?: Dialect['api'];
  reasoningEffort?: OpenAI.ReasoningEffort;
}

export function firstDialect({ name, baseUrl, api: chosen, reasoningEffort }: DialectSettings): Dialect {
  const api = chosen ?? NATIVE_APIS[hostOf(baseUrl) ?? ''] ?? 'chat';
  // OpenAI's models do not reason unless asked. On Azure the name is a deployment's, and says nothing.
  const needsAsking = api === 'responses' || makerOf(name) === 'openai';
  return {
    api,
    closedApis: chosen ? APIS.filter((other) => other !== chosen) : [],
    reasoningEffort: reasoningEffort ?? (needsAsking ? 'medium' : undefined),
    effortIsDefault: reasoningEffort === undefined,
    encryptedReasoning: true,
    outputLimitName: 'max_tokens',
    cacheMarks: api === 'messages' || makerOf(name) === 'anthropic',
    images: true,
  };
}

function withoutReasoning(dialect: Dialect, complaint: string): Dialect | null {
  const pointsToResponses = dialect.api === 'chat' && /responses|tools/i.test(complaint);
  if (pointsToResponses && !dialect.closedApis.includes('responses')) return { ...dialect, api: 'responses' };
  if (!dialect.effortIsDefault) return null;
  // Some models refuse tools on Chat Completions even with no effort named, and take only "none".
  if (pointsToResponses) return dialect.reasoningEffort === 'none' ? null : { ...dialect, reasoningEffort: 'none' };
  return dialect.reasoningEffort ? { ...dialect, reasoningEffort: undefined } : null;
}

/** Gives up whatever the server's refusal names. Returns null when it names nothing that can be given up. */
export function adaptDialect(dialect: Dialect, error: unknown, sentImages: boolean): Dialect | null {
  if (!(error instanceof OpenAI.APIError)) return null;
  const { api, closedApis } = dialect;
  const hasNoRoute = (error.status === 404 && error.code !== 'model_not_found') || error.status === 405;
  if (hasNoRoute && api !== 'chat' && !closedApis.includes('chat')) {
    return { ...dialect, api: 'chat', closedApis: [...closedApis, api] };
  }
  const complaint = `${error.param ?? ''} ${error.message}`;
  // Servers refuse an image with any status, a 404 and a 500 among them.
  if (sentImages && /image|vision|multimodal/i.test(complaint)) return { ...dialect, images: false };
  if (error.status !== 400 && error.status !== 422) return null;
  if (error.param === 'max_tokens' && dialect.outputLimitName === 'max_tokens') {
    return { ...dialect, outputLimitName: 'max_completion_tokens' };
  }
  if (api === 'responses' && dialect.encryptedReasoning && error.param === 'include') {
    return { ...dialect, encryptedReasoning: false };
  }
  if (dialect.cacheMarks && /cache_control/.test(complaint)) return { ...dialect, cacheMarks: false };
  return /reasoning[._ ]?effort|^reasoning |v1\/responses/i.test(complaint)
    ? withoutReasoning(dialect, complaint)
    : null;
}
