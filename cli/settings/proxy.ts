import type { Upstream } from '../../sandbox/egress/upstream.ts';
import { UsageError } from '../../src/domain/errors.ts';

export function readProxy(env: NodeJS.ProcessEnv = process.env): Upstream | undefined {
  const proxy = (env.HTTPS_PROXY || env.https_proxy)?.replace(/^(?!\w+:\/\/)/, 'http://');
  if (!proxy) return undefined;
  const url = URL.parse(proxy);
  if (!url) throw new UsageError('HTTPS_PROXY is not a URL.', 'Write it as http://HOST:PORT.');
  return { url, bypass: (env.NO_PROXY ?? env.no_proxy ?? '').split(/[\s,]+/).filter(Boolean) };
}

/** Node's `fetch` ignores the proxy variables. undici is slow to load, so it is loaded only when they are set. */
export async function useProxy(): Promise<void> {
  const upstream = readProxy();
  if (upstream) (await import('../../sandbox/egress/dispatcher.ts')).routeFetchThrough(upstream);
}
