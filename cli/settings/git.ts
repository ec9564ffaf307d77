import { statSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../src/domain/errors.ts';
import {
  hostedRepositories,
  mirroredRepositories,
  type PublicRepositories,
} from '../../worker/code/git/public-repositories.ts';
import { dataFolder } from './read.ts';

const PASSED = /^(PATH|GIT_EXEC_PATH|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR)|(https?|all|no)_proxy)$/i;

/** What the host's git needs of the operator's environment: where it is installed, the proxy and the certificates. */
export function readGitEnv(env: NodeJS.ProcessEnv = process.env): Record<string, string> {
  const passed = Object.entries(env).flatMap(([name, value]) => (value && PASSED.test(name) ? [[name, value]] : []));
  return Object.fromEntries(passed);
}

/** GitHub Enterprise Server has its API under the web host; the hosted services have it at `api.` before that host. */
function serverUrl(apiUrl: string | undefined): string {
  return (URL.parse(apiUrl ?? '')?.origin ?? 'https://github.com').replace('//api.', '//');
}

export function openPublicRepositories(env: NodeJS.ProcessEnv = process.env): PublicRepositories {
  const mirrors = env.AGENT_FIX_GIT_MIRRORS;
  if (!mirrors) {
    return hostedRepositories(
      serverUrl(env.GITHUB_API_URL),
      path.join(dataFolder(env), 'cache/public'),
      readGitEnv(env),
    );
  }
  if (!statSync(mirrors, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(
      `AGENT_FIX_GIT_MIRRORS names ${mirrors}, which is not a folder.`,
      'Give a folder of clones, as OWNER/NAME.',
    );
  }
  return mirroredRepositories(path.resolve(mirrors), readGitEnv(env));
}
