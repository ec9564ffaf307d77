import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import type { Duplex } from 'node:stream';
import tls from 'node:tls';
import type { NetworkUse } from '../sandbox.ts';
import { mayConnect, type Target } from './host-rules.ts';
import type { Site } from './sites/site.ts';
import type { Sites } from './sites/sites.ts';
import { bypasses, type Upstream } from './upstream.ts';

export type HostPolicy = (target: Target, lineage: readonly string[]) => Promise<'exact' | 'wildcard' | null>;

const CONNECT_TIMEOUT_MS = 15_000;
const MAX_HOSTS_NAMED = 100;
const ESTABLISHED = 'HTTP/1.1 200 Connection established\r\n\r\n';

class Refusal extends Error {}

/**
 * One command's HTTP proxy. It listens nowhere: connections arrive over the sandbox's channel. TLS passes unread,
 * except where the worker itself answers for a host.
 */
export class EgressProxy {
  readonly #server = http.createServer();
  readonly #lineages = new WeakMap<object, readonly string[]>();
  /** The connections that were decrypted, and whom each meant to reach. */
  readonly #origins = new WeakMap<object, string>();
  readonly #reached = new Set<string>();
  readonly #refused = new Set<string>();
  readonly #connected = new Set<string>();
  readonly #failed = new Set<string>();
  readonly #open = new Set<Duplex>();
  readonly #policy: HostPolicy;
  readonly #upstream?: Upstream;
  readonly #sites?: Sites;
  #closed = false;

  constructor(policy: HostPolicy, upstream?: Upstream, sites?: Sites) {
    this.#sites = sites;
    this.#policy = policy;
    this.#upstream = upstream;
    this.#server.on('connect', (request, client, head) => void this.#tunnel(request, client, head));
    this.#server.on('request', (request, response) => void this.#forward(request, response));
  }

  serve(connection: Duplex, lineage: readonly string[]): void {
    this.#lineages.set(this.#track(connection), lineage);
    this.#server.emit('connection', connection);
  }

  close(): NetworkUse {
    this.#closed = true;
    for (const connection of this.#open) connection.destroy();
    const unanswered = [...this.#failed].filter((name) => !this.#connected.has(name));
    return { reached: [...this.#reached], refused: [...this.#refused], ...(unanswered.length > 0 && { unanswered }) };
  }

  async #tunnel(request: http.IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    try {
      const url = new URL(`https://${request.url}`);
      if (this.#sites?.at(url)) {
        client.write(ESTABLISHED);
        client.unshift(head);
        const decrypted = this.#track(this.#sites.decrypt(client));
        this.#origins.set(decrypted, url.origin);
        this.#server.emit('connection', decrypted);
        return;
      }
      const remote = await this.#dial(url, client);
      client.write(ESTABLISHED);
      remote.write(head);
      remote.on('error', () => client.destroy());
      client.on('close', () => remote.destroy());
      client.pipe(remote).pipe(client);
    } catch (error) {
      const { status, text } = answerTo(error);
      client.resume().end(`HTTP/1.1 ${status} ${text}\r\nConnection: close\r\n\r\n${text}\n`);
    }
  }

  async #forward(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    try {
      const url = new URL(`${this.#origins.get(request.socket) ?? ''}${request.url}`);
      const site = this.#sites?.at(url);
      if (site) return await this.#answerAs(site, url, request, response);
      if (url.protocol !== 'http:') throw new Error('only http: can be fetched without a tunnel');
      const remote = await this.#dial(url, request.socket);
      const { 'proxy-authorization': _login, 'proxy-connection': _reuse, ...headers } = request.headers;
      const onward = http.request({
        createConnection: () => remote,
        method: request.method,
        path: url.pathname + url.search,
        headers: { ...headers, host: url.host, connection: 'close' },
      });
      request.pipe(onward.on('error', () => response.destroy()));
      const [answer] = await once(onward, 'response');
      answer.on('error', () => response.destroy()).pipe(response.writeHead(answer.statusCode, answer.rawHeaders));
    } catch (error) {
      const { status, text } = answerTo(error);
      response.writeHead(status, text, { connection: 'close' }).end(`${text}\n`);
    }
  }

  async #answerAs(site: Site, url: URL, request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const name = `${url.hostname}:${portOf(url)}`;
    const lack = await site.answer(url, request, response);
    if (lack) throw this.#refuse(lack.name ?? name, lack.why);
    note(this.#reached, name);
  }

  #refuse(name: string, why: string): Refusal {
    note(this.#refused, name);
    return new Refusal(`agent-fix refused ${name}, ${why}`);
  }

  async #dial(url: URL, client: object): Promise<Duplex> {
    const target = { host: url.hostname, port: portOf(url) };
    const name = `${target.host.slice(0, 253)}:${target.port}`;
    // A refused name is never resolved, since a query alone could carry data out.
    const match = await this.#policy(target, this.#lineages.get(client) ?? []);
    if (!match) throw this.#refuse(name, 'which is neither a package registry nor in AGENT_FIX_ALLOWED_HOSTS');
    if (this.#closed) throw new Error('the command has ended');
    note(this.#reached, name);
    try {
      const remote = await this.#connect(target, name, match);
      note(this.#connected, name);
      return remote;
    } catch (error) {
      if (!(error instanceof Refusal)) note(this.#failed, name);
      throw error;
    }
  }

  async #connect(target: Target, name: string, match: 'exact' | 'wildcard'): Promise<Duplex> {
    if (this.#upstream && !bypasses(this.#upstream, target)) return this.#throughUpstream(this.#upstream.url, name);

    const resolved = await lookup(withoutBrackets(target.host), { all: true });
    const addresses = resolved.filter(({ address }) => mayConnect(target.host, address, match));
    if (addresses.length === 0) {
      this.#reached.delete(name);
      throw this.#refuse(name, 'which resolves to an address that the sandbox may not reach');
    }
    // Only the addresses that were checked are tried: the name is not resolved a second time.
    const socket = net.connect({
      host: withoutBrackets(target.host),
      port: target.port,
      noDelay: true,
      autoSelectFamily: true,
      lookup: (_host, _options, done) => process.nextTick(done, null, addresses),
    });
    await once(this.#track(socket), 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
    return socket;
  }

  async #throughUpstream(proxy: URL, name: string): Promise<Duplex> {
    const socket = this.#track(connectTo(proxy));
    const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
    const headers = { host: name, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) };
    const request = http.request({ createConnection: () => socket, method: 'CONNECT', path: name, headers }).end();
    const [answer] = await once(request, 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
    if (answer.statusCode !== 200) throw new Error(`the upstream proxy answered ${answer.statusCode}`);
    return socket;
  }

  #track(connection: Duplex): Duplex {
    this.#open.add(connection);
    connection.on('error', () => {}).on('close', () => this.#open.delete(connection));
    return this.#closed ? connection.destroy() : connection;
  }
}

function note(names: Set<string>, name: string): void {
  if (names.size < MAX_HOSTS_NAMED) names.add(name);
}

function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? 443 : 80));
}

/** A URL puts an IPv6 address in brackets, which a socket does not take. */
function withoutBrackets(host: string): string {
  return host.replace(/^\[|\]$/g, '');
}

function connectTo(proxy: URL): Duplex {
  const address = { host: withoutBrackets(proxy.hostname), port: portOf(proxy) };
  if (proxy.protocol !== 'https:') return net.connect(address);
  return tls.connect({ ...address, servername: net.isIP(address.host) ? undefined : address.host });
}

function answerTo(error: unknown): { status: number; text: string } {
  const message = (error as Error).message.replace(/[^ -~]/g, ' ');
  if (error instanceof Refusal) return { status: 403, text: message };
  return { status: 502, text: `agent-fix could not connect: ${message}` };
}
