import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { afterAll, expect, test } from 'vitest';
import { publicReadOf } from '../../sandbox/egress/github/addresses.ts';
import { downloadFromClone, downloadFromServer } from '../../worker/code/git/public-files.ts';
import { repositoryOf } from '../support/environment.ts';
import { makeProject } from '../support/folders.ts';

const asked = [];
const server = http.createServer(({ url, headers }, response) => {
  asked.push(url);
  if (url.endsWith('outage')) return response.destroy();
  const location = {
    '/some/tool/releases/latest': '/some/tool/releases/tag/v1',
    '/some/tool/releases/download/v1/tool': '/store/1',
    '/some/tool/releases/download/v1/away': `http://localhost:${server.address().port}/elsewhere`,
    '/some/tool/releases/download/v1/circle': '/some/tool/releases/download/v1/circle',
  }[url];
  if (location) response.writeHead(302, { location }).end();
  else response.writeHead(url.includes('missing') ? 404 : 200).end(`${url} as ${headers.accept}`);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
afterAll(() => server.close());

const download = (file, wantsJson = false) =>
  downloadFromServer(`http://127.0.0.1:${server.address().port}`, { repository: 'some/tool', file, wantsJson });

test("gives a release's file from wherever the server keeps it, and its page as JSON", async () => {
  expect(await (await download('releases/download/v1/tool')).text()).toBe('/store/1 as */*');
  expect(await (await download('releases/v1', true)).text()).toBe('/some/tool/releases/v1 as application/json');
});

test('passes on that a file does not exist, which is no fault of the sandbox', async () => {
  expect((await download('releases/download/v1/missing')).status).toBe(404);
});

test('passes on where the latest release is', async () => {
  expect((await download('releases/latest')).headers.get('location')).toBe('/some/tool/releases/tag/v1');
});

test('has nothing to give in an outage, so that the host is named as lacking', async () => {
  expect(await download('releases/download/v1/outage')).toBeNull();
});

test.each(['away', 'circle'])('does not follow a redirect that leads %s', async (name) => {
  expect(await download(`releases/download/v1/${name}`)).toBeNull();
  expect(asked).not.toContain('/elsewhere');
});

test.each([
  ['GET', 'https://codeload.github.com/a/b/tar.gz/abc', 'archive/abc.tar.gz'],
  ['GET', 'https://raw.githubusercontent.com/a/b/HEAD/install.sh?x=1', 'raw/HEAD/install.sh'],
  ['HEAD', 'https://github.com/a/b/releases/latest/download/c', 'releases/latest/download/c'],
  ['GET', 'https://github.com/a/b/raw/%2e%2e/settings', undefined],
  ['GET', 'https://github.com/a/../raw/b', undefined],
  ['POST', 'https://github.com/a/b/releases/new', undefined],
])('%s %s reads %s', (method, address, file) => {
  expect(publicReadOf(method, new URL(address))?.file).toBe(file);
});

test('serves the older address of an archive, whose top folder names the commit', async () => {
  const project = makeProject({ 'a.txt': '' });
  const repository = await repositoryOf(project);
  const read = publicReadOf('GET', new URL('https://github.com/some/tool/tarball/v1'));
  const archive = await downloadFromClone(async () => ({ repository, commit: project.commit }), read);
  const listing = execFileSync('tar', ['-tz'], { input: Buffer.from(await archive.arrayBuffer()) });
  expect(String(listing)).toContain(`some-tool-${project.commit.slice(0, 7)}/a.txt`);
});
