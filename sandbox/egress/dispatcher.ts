import { Agent, type Dispatcher, install, Pool, ProxyAgent, setGlobalDispatcher } from 'undici';
import { bypasses, type Upstream } from './upstream.ts';

type Timeouts = Pick<Pool.Options, 'headersTimeout' | 'bodyTimeout'>;

/** Sends HTTPS requests through the operator's proxy, if there is one. Plain HTTP, as to a local model, goes direct. */
export function createDispatcher(upstream?: Upstream, timeouts: Timeouts = {}): Dispatcher {
  return new Agent({
    factory(origin: string | URL): Dispatcher {
      const { protocol, hostname, port } = new URL(origin);
      const direct =
        !upstream || protocol !== 'https:' || bypasses(upstream, { host: hostname, port: Number(port || 443) });
      return direct ? new Pool(origin, timeouts) : new ProxyAgent({ uri: upstream.url.href, ...timeouts });
    },
  });
}

export function routeFetchThrough(upstream: Upstream): void {
  setGlobalDispatcher(createDispatcher(upstream));
  // Node's own fetch reads the dispatcher of the undici release that it bundles, which need not be ours.
  install();
}
