import { pipeline } from 'node:stream/promises';
import type { PublicRepositories } from '../../sandbox.ts';
import type { Lack, Site } from '../sites/site.ts';
import { GITHUB_HOSTS, publicReadOf } from './addresses.ts';
import { serveGit } from './git-server.ts';

const PASSED_HEADERS = ['content-type', 'location'];
const NO_ROUTE: Lack = { why: 'of which it serves only public repositories, for reading' };

/** Answers in GitHub's place, with public repositories' history, archives, files and releases. Nothing can be written. */
export function gitHubSite(repositories: PublicRepositories, searchPath: readonly string[]): Site {
  return {
    hosts: GITHUB_HOSTS,
    async answer(url, request, response) {
      const read = publicReadOf(request.method ?? '', url);
      if (!read) return NO_ROUTE;
      if (read.kind !== 'file') {
        const gitDirectory = await repositories.gitDir(read.repository);
        if (gitDirectory === null)
          return { name: `github.com/${read.repository}`, why: 'of which it has no public copy' };
        serveGit(request, response, { gitDirectory, searchPath, advertise: read.kind === 'advertisement' });
        return null;
      }
      // Installers ask for a release's page as JSON, to learn its tag.
      const wantsJson = request.headers.accept === 'application/json';
      const found = await repositories.download({ ...read, wantsJson });
      if (!found) return NO_ROUTE;
      response.writeHead(found.status, [...found.headers].filter(([name]) => PASSED_HEADERS.includes(name)).flat());
      pipeline(found.body ?? [], response).catch(() => {});
      return null;
    },
  };
}
