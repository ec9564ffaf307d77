import type http from 'node:http';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import tls from 'node:tls';
import type { PublicRepositories } from '../../sandbox.ts';
import { matchRule } from '../host-rules.ts';
import { GITHUB_HOSTS, publicReadOf } from './addresses.ts';
import { serveGit } from './git-server.ts';
import type { GitHubIdentity } from './identity.ts';

const PASSED_HEADERS = ['content-type', 'location'];

export interface SiteOptions {
  repositories: PublicRepositories;
  identity: GitHubIdentity;
  /** Where the operator lets jobs reach one of GitHub's hosts, they go there themselves, with whatever login they have. */
  allowedHosts: readonly string[];
  /** The worker's `PATH`. */
  searchPath: readonly string[];
}

/** Answers in GitHub's place, with public repositories' history, archives, files and releases. Nothing can be written. */
export class GitHubSite {
  readonly #options: SiteOptions;

  constructor(options: SiteOptions) {
    this.#options = options;
  }

  /** On every port, so that the App's own host, which an install may reach, is no way round it. */
  answersFor({ hostname }: URL): boolean {
    const isAllowed = matchRule(this.#options.allowedHosts, { host: hostname, port: 443 }) !== null;
    return GITHUB_HOSTS.some((host) => host === hostname) && !isAllowed;
  }

  decrypt(connection: Duplex): Duplex {
    return new tls.TLSSocket(connection, { isServer: true, secureContext: this.#options.identity.context });
  }

  /** Resolves to what it lacks, if it sent no answer: a repository, or a route to the host. */
  async answer(
    url: URL,
    request: http.IncomingMessage,
    response: http.ServerResponse,
  ): Promise<{ repository: string } | 'route' | null> {
    const { repositories, searchPath } = this.#options;
    const read = publicReadOf(request.method ?? '', url);
    if (!read) return 'route';
    if (read.kind !== 'file') {
      const gitDirectory = await repositories.gitDir(read.repository);
      if (gitDirectory === null) return read;
      serveGit(request, response, { gitDirectory, searchPath, advertise: read.kind === 'advertisement' });
      return null;
    }
    // Installers ask for a release's page as JSON, to learn its tag.
    const wantsJson = request.headers.accept === 'application/json';
    const found = await repositories.download({ ...read, wantsJson });
    if (!found) return 'route';
    response.writeHead(found.status, [...found.headers].filter(([name]) => PASSED_HEADERS.includes(name)).flat());
    pipeline(found.body ?? [], response).catch(() => {});
    return null;
  }
}
