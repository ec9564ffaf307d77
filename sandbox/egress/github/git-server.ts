import { spawn } from 'node:child_process';
import type http from 'node:http';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';

const ANNOUNCEMENT = '001e# service=git-upload-pack\n0000';
const SETTINGS = ['uploadpack.allowAnySHA1InWant=true', 'uploadpack.allowFilter=true', 'safe.directory=*'];

interface GitRead {
  gitDirectory: string;
  advertise: boolean;
  /** Where the worker's git is. */
  searchPath: readonly string[];
}

/** Answers one of the two requests of git's smart HTTP protocol that read a repository. */
export function serveGit(
  request: http.IncomingMessage,
  response: http.ServerResponse,
  { gitDirectory, advertise, searchPath }: GitRead,
): void {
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
}
