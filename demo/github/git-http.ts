import { spawn } from 'node:child_process';
import type { IncomingMessage } from 'node:http';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { packageFile } from '../../src/domain/package-file.ts';
import { checkAccess, checkToken, credentialOf, grants } from './auth.ts';
import { GIT_ENV, NO_COMMIT } from './bare-repository.ts';
import { refMoved, requiresSignatures } from './branches.ts';
import { Refusal, type Reply } from './reply.ts';
import { repositoryNamed } from './router.ts';
import { botLogin, type World } from './world.ts';

export const GIT_PATH = /^\/([^/]+)\/([^/]+?)(?:\.git)?(\/info\/refs|\/git-upload-pack|\/git-receive-pack)$/;
const SETTINGS = [
  'http.receivepack=true',
  'uploadpack.allowAnySHA1InWant=true',
  'uploadpack.allowFilter=true',
  'receive.hideRefs=refs/pull',
  'receive.autogc=false',
  `core.hooksPath=${packageFile('demo/github/hooks')}`,
];

async function runBackend(variables: Record<string, string | boolean>, body: Buffer): Promise<Reply> {
  const assignments = Object.entries({ ...GIT_ENV, ...variables }).map((pair) => pair.join('='));
  const settings = SETTINGS.flatMap((setting) => ['-c', setting]);
  const backend = spawn('env', [...assignments, 'git', ...settings, 'http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  backend.stdin.on('error', () => undefined).end(body);
  const output = await buffer(backend.stdout);
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  return { status: Number.parseInt(Status, 10), headers, raw: output.subarray(end + 4) };
}

async function serve(
  world: World,
  { method = 'GET', headers }: IncomingMessage,
  url: URL,
  body: Buffer,
): Promise<Reply> {
  const [, owner = '', name = '', action = ''] = GIT_PATH.exec(url.pathname) ?? [];
  const repository = repositoryNamed(world, owner, name);
  const pushing = `${action}${url.search}`.endsWith('git-receive-pack');
  const anonymous = !headers.authorization && !pushing && !repository.private;
  const token = anonymous ? null : checkToken(world, credentialOf(headers.authorization));
  if (token) checkAccess(token, repository, pushing ? 'contents=write' : 'contents=read');

  const before = pushing ? repository.git.refs() : null;
  const reply = await runBackend(
    {
      GIT_PROJECT_ROOT: world.folder,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: String(headers['git-protocol'] ?? ''),
      PATH_INFO: `/${path.relative(world.folder, repository.git.folder)}${action}`,
      REQUEST_METHOD: method,
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: headers['content-type'] ?? '',
      CONTENT_LENGTH: String(body.length),
      HTTP_CONTENT_ENCODING: headers['content-encoding'] ?? '',
      MAY_WRITE_WORKFLOWS: grants(token?.permissions ?? {}, 'workflows=write'),
      TIMES_OUT: action === '/git-receive-pack' && repository.slowPushes-- > 0,
      SIGNATURES_REQUIRED: requiresSignatures(repository),
    },
    body,
  );
  if (!before) return reply;
  const after = repository.git.refs();
  // Other requests may have moved refs meanwhile; a push names its own.
  for (const ref of new Set([...before.keys(), ...after.keys()].filter((known) => body.includes(` ${known}`)))) {
    refMoved(
      { world, repository, user: botLogin(world) },
      ref,
      before.get(ref) ?? NO_COMMIT,
      after.get(ref) ?? NO_COMMIT,
    );
  }
  return reply;
}

/** Serves git's smart HTTP protocol through `git http-backend`, to the holder of an installation token. */
export function serveGit(world: World, request: IncomingMessage, url: URL, body: Buffer): Promise<Reply> {
  return serve(world, request, url, body).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    const headers = { 'content-type': 'text/plain', 'www-authenticate': 'Basic realm="GitHub"' };
    return { status: error.reply.status, headers, raw: error.message };
  });
}
