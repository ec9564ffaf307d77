import { setTimeout as sleep } from 'node:timers/promises';
import { AwsClient } from 'aws4fetch';
import { XMLParser } from 'fast-xml-parser';
import { z } from 'zod';
import { messageOf, UsageError } from '../domain/errors.ts';

export interface S3Settings {
  /** The bucket's address, with the bucket in its host or its path. */
  url: string;
  region: string;
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface Bucket {
  get(key: string): Promise<string | null>;
  put(key: string, content: string): Promise<void>;
  delete(key: string): Promise<void>;
  /** In order. With `folders`, gives the next level of prefixes instead of keys. */
  list(prefix: string, options?: { folders?: boolean }): Promise<string[]>;
}

const TRIES = 4;
const REQUEST_MS = 60_000;
const xml = new XMLParser({
  parseTagValue: false,
  isArray: (name) => name === 'Contents' || name === 'CommonPrefixes',
});
const listingSchema = z.object({
  ListBucketResult: z.object({
    Contents: z.array(z.object({ Key: z.string() })).default([]),
    CommonPrefixes: z.array(z.object({ Prefix: z.string() })).default([]),
    NextContinuationToken: z.string().optional(),
  }),
});

export function openBucket({ url, ...credentials }: S3Settings, pageSize = 1000): Bucket {
  const signer = new AwsClient({ ...credentials, service: 's3' });

  async function send(method: string, target: string, body?: string): Promise<{ status: number; text: string }> {
    const request = await signer.sign(url + target, { method, body });
    const response = await fetch(request, { redirect: 'manual', signal: AbortSignal.timeout(REQUEST_MS) });
    // `text()` would drop a byte-order mark, and blobs are named by their exact content.
    return { status: response.status, text: Buffer.from(await response.arrayBuffer()).toString() };
  }

  /** Null for a missing key. Every request here may be repeated. */
  async function call(method: string, target: string, body?: string): Promise<string | null> {
    for (let attempt = 1; ; attempt++) {
      const { status, text } = await send(method, target, body).catch((error) => ({
        status: 0,
        text: messageOf(error.cause ?? error),
      }));
      if (status >= 200 && status < 300) return text;
      const code = /<Code>(\w+)<\/Code>/.exec(text)?.[1];
      if (code === 'NoSuchKey') return null;
      if (status >= 300 && status < 500 && status !== 429 && code !== 'RequestTimeout') {
        throw new UsageError(
          `The run store at ${url} answered ${status} ${code ?? ''}`.trim(),
          'Check that the bucket in AGENT_FIX_S3_URL exists, and that AWS_REGION and the access key fit it.',
        );
      }
      if (attempt === TRIES) throw new Error(`The run store at ${url} is not working: ${status || text}`);
      await sleep(100 * 2 ** attempt);
    }
  }

  async function listPage(query: URLSearchParams): Promise<z.infer<typeof listingSchema>['ListBucketResult']> {
    const listing = listingSchema.safeParse(xml.parse((await call('GET', `?${query}`)) ?? ''));
    if (listing.success) return listing.data.ListBucketResult;
    throw new UsageError(
      `${url} is not the address of a bucket.`,
      'Set AGENT_FIX_S3_URL to the bucket itself: not to its server, nor to a folder in it.',
    );
  }

  return {
    get: (key) => call('GET', `/${key}`),
    put: async (key, content) => void (await call('PUT', `/${key}`, content)),
    delete: async (key) => void (await call('DELETE', `/${key}`)),
    async list(prefix, { folders = false } = {}): Promise<string[]> {
      const query = new URLSearchParams({
        'list-type': '2',
        'max-keys': String(pageSize),
        prefix,
        ...(folders && { delimiter: '/' }),
      });
      const names: string[] = [];
      for (;;) {
        const page = await listPage(query);
        names.push(
          ...(folders ? page.CommonPrefixes.map(({ Prefix }) => Prefix) : page.Contents.map(({ Key }) => Key)),
        );
        if (!page.NextContinuationToken) return names.sort();
        query.set('continuation-token', page.NextContinuationToken);
      }
    },
  };
}
