import { Refusal, type Reply } from './reply.ts';

export interface RecordedRequest {
  method: string;
  /** Decoded, and without the API's prefix or the query: `/repos/acme/widgets/pulls`. */
  path: string;
  query: Record<string, string>;
  body: unknown;
  /** Whether it would change a repository: any write but those for tokens and deliveries, or a `git push`. */
  writes: boolean;
  /** Null until it is answered, and 0 if the connection was dropped. */
  status: number | null;
  /** The stand-in has no such route, so it answered 404. */
  unserved?: true;
}

/** A pattern is tried on `METHOD /path`. */
export type RequestMatcher = RegExp | ((request: RecordedRequest) => boolean);

export interface Occasion {
  /** The first matching request to act on, counted from 1. */
  nth?: number;
  /** How many matching requests to act on; 1 by default, and `Infinity` until the fault is removed. */
  times?: number;
  /** `after` lets the request take effect first, as when GitHub answers 502 to a write that succeeded. */
  when?: 'before' | 'after';
}

export type Failure = { status?: number; message?: string; headers?: Record<string, string> } | { drop: true };
export const DROPPED: Reply = { status: 0 };

/** Each method returns a function that removes the fault. */
export interface Faults {
  /** Answers with an error, 502 by default, or drops the connection. */
  fail(match: RequestMatcher, options?: Occasion & Failure): () => void;
  /** Holds the request until `action` has finished: to kill a worker, push a commit or move the clock. */
  hook(match: RequestMatcher, action: (request: RecordedRequest) => unknown, options?: Occasion): () => void;
  rateLimit(
    match: RequestMatcher,
    options?: Occasion & { kind?: 'primary' | 'secondary'; seconds?: number; status?: 403 | 429 },
  ): () => void;
}

interface Rule extends Required<Occasion> {
  match: RequestMatcher;
  seen: number;
  act(request: RecordedRequest): Promise<Reply | null>;
}

export type Interceptor = (request: RecordedRequest, serve: () => Promise<Reply>) => Promise<Reply>;

function isDue(rule: Rule, request: RecordedRequest): boolean {
  const { match } = rule;
  if (!(match instanceof RegExp ? match.test(`${request.method} ${request.path}`) : match(request))) return false;
  rule.seen += 1;
  return rule.seen >= rule.nth && rule.seen < rule.nth + rule.times;
}

function rateLimitReply(kind: 'primary' | 'secondary', seconds: number, status: number): Reply {
  if (kind === 'secondary') {
    const message = 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.';
    return new Refusal(status, message, { headers: { 'retry-after': String(seconds) } }).reply;
  }
  const reset = String(Math.ceil(Date.now() / 1000 + seconds));
  const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset };
  return new Refusal(status, 'API rate limit exceeded for installation.', { headers }).reply;
}

export function createFaults(): { faults: Faults; intercept: Interceptor } {
  const rules = new Set<Rule>();

  function add(match: RequestMatcher, { nth = 1, times = 1, when = 'before' }: Occasion, act: Rule['act']): () => void {
    const rule = { match, nth, times, when, seen: 0, act };
    rules.add(rule);
    return () => void rules.delete(rule);
  }

  async function apply(due: Rule[], when: Rule['when'], request: RecordedRequest): Promise<Reply | null> {
    let reply: Reply | null = null;
    for (const rule of due) if (rule.when === when) reply = (await rule.act(request)) ?? reply;
    return reply;
  }

  return {
    faults: {
      fail: (match, options = {}) =>
        add(match, options, async () => {
          if ('drop' in options) return DROPPED;
          return new Refusal(options.status ?? 502, options.message ?? 'Server Error', options).reply;
        }),
      hook: (match, action, options = {}) =>
        add(match, options, async (request) => {
          await action(request);
          return null;
        }),
      rateLimit: (match, { kind = 'secondary', seconds = 1, status = 403, ...occasion } = {}) =>
        add(match, occasion, async () => rateLimitReply(kind, seconds, status)),
    },

    async intercept(request, serve): Promise<Reply> {
      const due = [...rules].filter((rule) => isDue(rule, request));
      const early = await apply(due, 'before', request);
      if (early) return early;
      const reply = await serve();
      return (await apply(due, 'after', request)) ?? reply;
    },
  };
}
