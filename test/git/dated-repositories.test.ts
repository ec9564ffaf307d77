import { gunzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { DatedRepositories } from '../../worker/code/git/dated-repositories.ts';
import { commitFiles, git, makeProject, temporaryFolder } from '../support/folders.ts';

test('a view has each branch where it was, and leaves tags and the source alone', async () => {
  vi.stubEnv('GIT_COMMITTER_DATE', '2024-01-01T00:00:00Z');
  const { folder, commit: old } = makeProject({ 'a.txt': 'old text' });
  vi.stubEnv('GIT_COMMITTER_DATE', '2024-03-01T00:00:00Z');
  const later = commitFiles(folder, { 'a.txt': 'new' });
  git(folder, 'tag', '--annotate', '--message', 'Release', 'v2');
  vi.unstubAllEnvs();

  const today = { gitDir: async () => `${folder}/.git`, download: async () => new Response('from the server') };
  const dated = new DatedRepositories(today, '2024-02-01T00:00:00Z', temporaryFolder());
  const view = await dated.gitDir('some/project');
  expect(git(view, 'rev-parse', 'HEAD', 'main', 'v2^{commit}')).toBe(`${old}\n${old}\n${later}\n`);
  expect(git(folder, 'rev-parse', 'main').trim()).toBe(later);

  const download = (file) => dated.download({ repository: 'some/project', file });
  const ofBranch = await download('archive/refs/heads/main.tar.gz');
  expect(gunzipSync(await ofBranch.arrayBuffer()).toString()).toContain('old text');
  expect(await (await download('archive/v2.tar.gz')).text()).toBe('from the server');
});
