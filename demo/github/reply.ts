import type { z } from 'zod';

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  json?: unknown;
  /** Sent in place of `json`. */
  raw?: string | Uint8Array | Iterable<string>;
}

/** One of GitHub's error replies. */
export class Refusal extends Error {
  readonly reply: Reply;

  constructor(status: number, message: string, { errors, headers }: { errors?: unknown[] } & Partial<Reply> = {}) {
    super(message);
    this.reply = {
      status,
      headers,
      json: { message, errors, documentation_url: 'https://docs.github.com/rest', status: String(status) },
    };
  }
}

export function found<Value>(value: Value | null | undefined): Value {
  if (value === null || value === undefined) throw new Refusal(404, 'Not Found');
  return value;
}

export function validationFailed(
  resource: string,
  error: { field?: string; code?: string; message?: string },
): Refusal {
  return new Refusal(422, 'Validation Failed', { errors: [{ resource, code: 'custom', ...error }] });
}

export function checkLength(resource: string, field: string, text: string | null | undefined, limit: number): void {
  if ([...(text ?? '')].length <= limit) return;
  throw validationFailed(resource, { field, message: `${field} is too long (maximum is ${limit} characters)` });
}

export function parseRequest<Schema extends z.ZodType>(schema: Schema, body: unknown): z.infer<Schema> {
  const parsed = schema.safeParse(body ?? {});
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map((issue) => `For '${issue.path.join('/')}': ${issue.message}`);
  throw new Refusal(422, `Invalid request.\n\n${faults.join('\n')}`);
}

export function ok(json: unknown): Reply {
  return { status: 200, json };
}

export function created(json: unknown): Reply {
  return { status: 201, json };
}

export const NO_CONTENT: Reply = { status: 204 };

export function pageSize(url: URL): number {
  return Math.min(Number(url.searchParams.get('per_page')) || 30, 100);
}

export function link(url: URL, relation: string, parameter: string, value: number): string {
  const target = new URL(url);
  target.searchParams.set(parameter, String(value));
  return `<${target}>; rel="${relation}"`;
}

/** One page of a list. With `key`, the list comes inside an object with its `total_count`. */
export function page<Item>(url: URL, items: Item[], toJson: (item: Item) => unknown, key?: string): Reply {
  const size = pageSize(url);
  const number = Number(url.searchParams.get('page')) || 1;
  const last = Math.ceil(items.length / size);
  const list = items.slice((number - 1) * size, number * size).map(toJson);
  const links = [link(url, 'next', 'page', number + 1), link(url, 'last', 'page', last)];
  return {
    status: 200,
    headers: number < last ? { link: links.join(', ') } : {},
    json: key ? { total_count: items.length, [key]: list } : list,
  };
}
