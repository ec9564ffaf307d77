import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { basicAuthorization, fetchRefs, submoduleUrl } from '../../worker/code/git/fetch.ts';
import { fetchLfsFiles, lfsObjectFile } from '../../worker/code/git/lfs.ts';
import { openRepository } from '../../worker/code/git/open.ts';
import { walkSubmodules } from '../../worker/code/git/submodules.ts';
import { git, makeProject, temporaryFolder, writeFiles } from '../support/folders.ts';

const TOKEN = 'not-a-real-token';

/** Answers only requests that carry the token. */
async function serve(answer) {
  const server = createServer((request, response) => {
    try {
      if (request.headers.authorization !== basicAuthorization(TOKEN)) response.writeHead(403).end();
      else response.end(answer(request.url.split('?')[0]));
    } catch ({ status = 404 }) {
      response.writeHead(status).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

it('fetches with a token that is written nowhere, and follows submodules', async () => {
  const [app, library] = [makeProject({ a: '' }), makeProject({ b: '' })];
  writeFiles(app.folder, { '.gitmodules': '[submodule "lib"]\npath = lib\nurl = ../library.git\n' });
  git(app.folder, 'add', '.gitmodules');
  git(app.folder, 'update-index', '--add', '--cacheinfo', `160000,${library.commit},lib`);
  git(app.folder, 'commit', '-qm', 'Add the library');
  for (const { folder } of [app, library]) git(folder, 'update-server-info');
  const folders = { 'app.git': app.folder, 'library.git': library.folder };
  const origin = await serve((url) => {
    const [, name, ...rest] = url.split('/');
    return readFileSync(path.join(folders[name], '.git', ...rest));
  });
  const repository = await openRepository(temporaryFolder());
  const url = `${origin}/app.git`;

  await expect(fetchRefs(repository, { url, refs: ['main'] })).rejects.toThrow('403');
  const [commit] = await fetchRefs(repository, { url, token: TOKEN, refs: ['main'] });
  expect(commit).toBe(git(app.folder, 'rev-parse', 'HEAD').trim());
  expect(await walkSubmodules(repository, commit)).toMatchObject([{ path: 'lib', present: true }]);
  const stored = execFileSync('find', [repository.gitDir, '-type', 'f', '-exec', 'cat', '{}', '+']).toString();
  expect([TOKEN, basicAuthorization(TOKEN)].filter((secret) => stored.includes(secret))).toEqual([]);
});

it.each([
  ['../lib.git', 'https://example.com/team/lib.git'],
  ['git@example.com:other/lib.git', 'https://example.com/other/lib.git'],
  ['ssh://git@example.com:2222/other/lib.git', 'https://example.com/other/lib.git'],
  ['https://user:secret@example.com/a/b', 'https://example.com/a/b'],
  ['https://example.org/lib.git', null],
  ['//example.org/lib.git', null],
  ['file:///etc', null],
  ['ext::sh -c true', null],
])("follows a submodule at %s only on the parent's host", (declared, url) => {
  expect(submoduleUrl('https://example.com/team/app.git', declared)).toBe(url);
});

it('downloads LFS objects, tells an outage from a missing one, and keeps only what matches its pointer', async () => {
  const oid = createHash('sha256').update('hello').digest('hex');
  const project = makeProject({ 'a.bin': `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize 5\n` });
  const repository = await openRepository(temporaryFolder());
  await fetchRefs(repository, { url: project.folder, refs: [project.commit] });
  const contents = [404, 503, 'wrong', 'hello'];
  const origin = await serve((url) => {
    if (url !== '/app.git/info/lfs/objects/batch') {
      const content = contents.shift();
      if (typeof content === 'number') throw Object.assign(new Error('refused'), { status: content });
      return content;
    }
    const download = { href: `${origin}/object`, header: { authorization: basicAuthorization(TOKEN) } };
    return JSON.stringify({ objects: [{ oid, actions: { download } }] });
  });
  const fetchAll = () => fetchLfsFiles(repository, { url: `${origin}/app`, token: TOKEN }, project.commit, ['*.bin']);
  await expect(fetchAll()).resolves.toBeUndefined();
  await expect(fetchAll()).rejects.toThrow('answered 503');
  await expect(fetchAll()).rejects.toThrow('does not match');
  await fetchAll();
  expect(readFileSync(lfsObjectFile(repository.gitDir, oid), 'utf8')).toBe('hello');
});
