import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openSymbolIndex } from '../../worker/agent/research/symbol-index.ts';
import { createBlameTool } from '../../worker/agent/tools/blame.ts';
import { createSearchCommitsTool } from '../../worker/agent/tools/search-commits.ts';
import { createSearchDefinitionTool } from '../../worker/agent/tools/search-definition.ts';
import { createShowCommitTool } from '../../worker/agent/tools/show-commit.ts';
import { fetchRefs } from '../../worker/code/git/fetch.ts';
import { environmentOf } from '../support/environment.ts';
import { commitFiles, makeProject, temporaryFolder } from '../support/folders.ts';

const take = (body) => `int take(int *pool)\n{\n    ${body}\n}\n`;
const { folder, commit: first } = makeProject({
  'core/pool.c': take('return retain(pool);'),
  'far/tasks.py': 'class Jobs:\n    def take(self):\n        return 1\n',
});
const culprit = commitFiles(
  folder,
  { 'core/pool.c': take('return *pool;') },
  'Borrow instead\n\nCallers hold their own count.',
);
const far = commitFiles(folder, { 'far/notes.txt': 'retain the logs\n' }, 'Write notes');
const later = commitFiles(folder, { 'core/pool.c': 'int give(void) { return 0; }\n' }, 'The future');

const environment = await environmentOf({ folder, commit: far }, { command: 'true' });
await fetchRefs(environment.repository, { url: folder, refs: [later] });
const indexAt = (at, cacheFolder, trusted = true) =>
  openSymbolIndex({ environment: at, cacheFolder, repositoryName: 'o/r', trusted });
const outputOf = async (tool, input) =>
  (await tool.run(typeof input === 'string' ? tool.shortForm(input) : input)).output;

test('definitions near the focus or in the named class come first, with the lines of the crash marked', async () => {
  const tool = createSearchDefinitionTool({
    history: environment,
    openIndex: () => indexAt(environment, temporaryFolder()),
    focus: () => ['core/pool.c'],
    frames: [{ path: 'core/pool.c', line: 3 }],
  });
  expect(await outputOf(tool, 'take')).toMatch(
    /^core\/pool.c:1 function take\n[\s\S]*3\| {4}return \*pool; +<- in the crash report\n4\|}\n\nfar/,
  );
  expect(await outputOf(tool, 'Jobs.take')).toMatch(/^far\/tasks.py:2/);
  expect(await outputOf(tool, 'give')).toContain('no definition');
});

test('the index is cached, tags again only what a commit changed, and is not written for a fork', async () => {
  const cacheFolder = temporaryFolder();
  await indexAt(environment, cacheFolder, false);
  expect(readdirSync(cacheFolder)).toEqual([]);
  await indexAt(environment, cacheFolder);
  const file = path.join(cacheFolder, 'symbols', readdirSync(path.join(cacheFolder, 'symbols'))[0]);
  writeFileSync(file, readFileSync(file, 'utf8').replace('\nJobs\t', '\nFromTheCache\t'));

  const index = await indexAt(await environmentOf({ folder, commit: later }, { command: 'true' }), cacheFolder);
  expect(['FromTheCache', 'give', 'take'].map((name) => index.find(name).map((each) => each.path))).toEqual([
    ['far/tasks.py'],
    ['core/pool.c'],
    ['far/tasks.py'],
  ]);
});

test('a commit search starts at the focus, widens when that has nothing, and never sees later commits', async () => {
  const tool = createSearchCommitsTool(environment, () => ['core/pool.c']);
  const near = await outputOf(tool, 'retain');
  expect(near).toMatch(/Borrow instead\n +in core\/pool.c\n +- +return retain\(pool\);\n.*Start[\s\S]*Set path to "."/);
  expect(near).not.toContain('Write notes');
  expect(await outputOf(tool, { pattern: 'retain', path: '.' })).toContain('Write notes');
  expect(await outputOf(tool, 'the logs')).toContain('Write notes');
  expect(await outputOf(tool, 'OWN count')).toContain('Callers hold their own count.');
  expect(await outputOf(tool, 'future|give')).toContain('No commit matches');
});

test('a commit search reads past its first page, and finds each commit once', async () => {
  const long = makeProject({ 'core/pool.c': take('return 0;') });
  let head;
  for (let count = 1; count <= 104; count++) {
    const subject = count <= 6 ? `Tune the pool ${count}` : `Count ${count}`;
    head = commitFiles(long.folder, { 'core/pool.c': take(`return ${count};`) }, subject);
  }
  const history = await environmentOf({ folder: long.folder, commit: head }, { command: 'true' });
  const output = await outputOf(
    createSearchCommitsTool(history, () => ['core/pool.c']),
    'Tune',
  );
  expect(output.match(/(?<=\d Tune the pool )\d/g)).toEqual(['6', '5', '4', '3', '2', '1']);
});

test('a search that runs out of time says so', async () => {
  expect(
    await outputOf(
      createSearchCommitsTool(environment, () => [], 0),
      'retain',
    ),
  ).toContain('Time ran out');
});

test('blame names the commits, and only those in the history can be shown', async () => {
  const blamed = await outputOf(createBlameTool(environment), 'core/pool.c 3');
  expect(blamed).toContain(`${first.slice(0, 10)} 2|{\n${culprit.slice(0, 10)} 3|    return *pool;`);
  expect(blamed).toContain(`${culprit.slice(0, 10)} Borrow instead`);
  const show = createShowCommitTool(environment);
  expect(await outputOf(show, culprit.slice(0, 8))).toMatch(/their own count[\s\S]*\+ {4}return \*pool/);
  expect(await outputOf(show, later)).toContain('not the id of a commit in this history');
});
