import type { Duplex } from 'node:stream';
import tls from 'node:tls';
import type { NetworkAccess } from '../../sandbox.ts';
import { gitHubSite } from '../github/site.ts';
import { matchRule } from '../host-rules.ts';
import type { Identity } from './identity.ts';
import { installerSite } from './installers.ts';
import type { Site } from './site.ts';

export interface SitesOptions {
  identity: Identity;
  /** Where the operator lets jobs reach one of these hosts, they go there themselves, with whatever login they have. */
  allowedHosts: readonly string[];
  /** The worker's `PATH`. */
  searchPath: readonly string[];
}

/** The sites that answer one command. */
export class Sites {
  readonly #options: SitesOptions;
  readonly #sites: Site[];

  constructor({ repositories, installScripts }: NetworkAccess, options: SitesOptions) {
    this.#options = options;
    this.#sites = [
      ...(repositories ? [gitHubSite(repositories, options.searchPath)] : []),
      ...(installScripts ? [installerSite(installScripts)] : []),
    ];
  }

  /** On every port, so that the App's own host, which an install may reach, is no way round it. */
  at({ hostname }: URL): Site | undefined {
    const isAllowed = matchRule(this.#options.allowedHosts, { host: hostname, port: 443 }) !== null;
    return isAllowed ? undefined : this.#sites.find(({ hosts }) => hosts.includes(hostname));
  }

  decrypt(connection: Duplex): Duplex {
    return new tls.TLSSocket(connection, { isServer: true, secureContext: this.#options.identity.context });
  }
}
