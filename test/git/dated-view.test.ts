import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { viewAsOf } from '../../worker/code/git/dated-view.ts';
import { commitFiles, git, makeProject, temporaryFolder } from '../support/folders.ts';

test('a view has each branch where it was, and leaves tags and the source alone', async () => {
  vi.stubEnv('GIT_COMMITTER_DATE', '2024-01-01T00:00:00Z');
  const { folder, commit: old } = makeProject({ 'a.txt': 'old' });
  vi.stubEnv('GIT_COMMITTER_DATE', '2024-03-01T00:00:00Z');
  const later = commitFiles(folder, { 'a.txt': 'new' });
  git(folder, 'tag', '--annotate', '--message', 'Release', 'v2');
  vi.unstubAllEnvs();

  const view = await viewAsOf(`${folder}/.git`, '2024-02-01T00:00:00Z', path.join(temporaryFolder(), 'view'));
  expect(git(view, 'rev-parse', 'HEAD', 'main', 'v2^{commit}')).toBe(`${old}\n${old}\n${later}\n`);
  expect(git(folder, 'rev-parse', 'main').trim()).toBe(later);
});
