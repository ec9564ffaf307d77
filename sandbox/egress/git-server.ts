import { spawn } from 'node:child_process';
import type http from 'node:http';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import type { PublicRepositories } from '../sandbox.ts';

/** The two requests of git's smart HTTP protocol that read a repository. */
const READ_REQUEST =
  /^http:\/\/github\.com\/(\w[\w-]*\/(?!\.+(?:\.git)?\/)[\w.-]+?)(?:\.git)?\/+(info\/refs\?service=)?git-upload-pack$/;
const ANNOUNCEMENT = '001e# service=git-upload-pack\n0000';
const SETTINGS = ['uploadpack.allowAnySHA1InWant=true', 'uploadpack.allowFilter=true', 'safe.directory=*'];

export interface GitSource {
  repositories: PublicRepositories;
  /** Where the worker's git is. */
  searchPath: readonly string[];
}

/** A request that `system/3-settings/git-remote-https.sh` sent to the proxy in place of github.com. */
export function isGitRead(request: http.IncomingMessage): boolean {
  return READ_REQUEST.test(request.url ?? '');
}

/** Answers from the worker's copy. Resolves to the repository's name if there is none. */
export async function serveGit(
  request: http.IncomingMessage,
  response: http.ServerResponse,
  { repositories, searchPath }: GitSource,
): Promise<string | null> {
  const [, fullName = '', advertise] = READ_REQUEST.exec(request.url ?? '') ?? [];
  const gitDirectory = await repositories(fullName);
  if (gitDirectory === null) {
    response.writeHead(404, { 'content-type': 'text/plain' }).end(`agent-fix has no public repository ${fullName}\n`);
    return fullName;
  }
  const isVersion2 = request.headers['git-protocol'] === 'version=2';
  const mode = ['upload-pack', '--stateless-rpc', ...(advertise ? ['--advertise-refs'] : [])];
  const git = spawn('git', [...SETTINGS.flatMap((setting) => ['-c', setting]), ...mode, '--', gitDirectory], {
    env: {
      PATH: searchPath.join(':'),
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_NO_LAZY_FETCH: '1',
      GIT_PROTOCOL: isVersion2 ? 'version=2' : '',
    },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  git.on('error', () => response.destroy());
  response.on('close', () => git.kill());
  response.writeHead(200, {
    'content-type': `application/x-git-upload-pack-${advertise ? 'advertisement' : 'result'}`,
  });
  if (advertise && !isVersion2) response.write(ANNOUNCEMENT);
  const body = request.headers['content-encoding'] === 'gzip' ? [request, createGunzip()] : [request];
  // git's own answer tells the client of any fault in its request.
  pipeline([...body, git.stdin]).catch(() => {});
  git.stdout.pipe(response);
  return null;
}
