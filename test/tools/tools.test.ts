import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseCall } from '../../worker/agent/models/human.ts';
import { strayFiles } from '../../worker/agent/stray-files.ts';
import { createEditTool } from '../../worker/agent/tools/edit.ts';
import { createEvalTool } from '../../worker/agent/tools/eval.ts';
import { createGrepTool } from '../../worker/agent/tools/grep.ts';
import { createListdirTool } from '../../worker/agent/tools/listdir.ts';
import { createShellTool } from '../../worker/agent/tools/shell.ts';
import { createViewTool } from '../../worker/agent/tools/view.ts';
import { environmentOf } from '../support/environment.ts';
import { temporaryFolder, writeFiles } from '../support/folders.ts';

let workspace;
let tools;
beforeAll(async () => {
  const files = {
    'src/a b.txt': 'one\ntwo\nthree\n',
    'src/lib.py': '',
    'tests/test_lib.py': '',
    'latin.txt': Buffer.from('caf\xe9 = 1\n', 'latin1'),
    '.gitignore': 'build/\n',
  };
  workspace = await (await environmentOf(files, { command: 'true' })).open();
  const { sandbox } = workspace;
  tools = [
    createViewTool(sandbox, async () => [2]),
    createEditTool(sandbox),
    createGrepTool(sandbox, () => ['src/fresh']),
    createListdirTool(sandbox),
    createShellTool(workspace, 60_000),
  ];
});
afterAll(() => workspace.close());

/** Runs a line as a person would type it. */
async function type(line) {
  const call = parseCall(line, tools);
  return (await tools.find(({ name }) => name === call.name).run(JSON.parse(call.arguments))).output;
}

test('view numbers the lines, clamps the range and marks breakpoints', async () => {
  expect(await type('view src/a b.txt 2 99')).toBe('src/a b.txt, lines 2-3 of 3\nB 2|two\n3|three');
});

test('the shell has no network, and npm is told not to wait for one', async () => {
  expect(await type('shell npm config get fetch-retries')).toMatch(/^0$/m);
});

test('grep tells a path that holds nothing from a pattern that matches nothing', async () => {
  expect(await type('grep {"pattern": "one", "path": "{src,tests}"}')).toContain('holds no text');
  expect(await type('grep {"pattern": "absent", "path": "src"}')).toBe('No match.');
});

test('eval names the files that the check itself changed', async () => {
  const formatting = await (await environmentOf({ 'a.txt': 'a\n' }, { command: 'echo A > a.txt; exit 1' })).open();
  const baseline = { tests: [], network: { reached: [], refused: [] } };
  const { output } = await createEvalTool(formatting, baseline, 60_000)
    .run({})
    .finally(() => formatting.close());
  expect(output).toMatch(/changed these files.*a\.txt/);
});

test('view says where a long range was cut', async () => {
  await type("shell seq -f '%097g' 300 > long.txt");
  const [, last, next] = /^long.txt, lines 1-(\d+) of 300\n.*Go on from line (\d+)\.]$/s.exec(
    await type('view long.txt 1 300'),
  );
  expect(Number(next)).toBe(Number(last) + 1);
});

test('a typed path may be in quotes, and its line may end in a carriage return', async () => {
  expect(await type('view "src/a b.txt" 3 3\r')).toBe('src/a b.txt, lines 3-3 of 3\n3|three');
  expect(await type("listdir 'tests'")).toBe('tests/\ntest_lib.py');
});

test('the file tools cannot follow a link out of the sandbox', async () => {
  const outside = temporaryFolder();
  writeFiles(outside, { secret: 'of the host' });
  await type(`shell ln -s ${outside}/secret link`);
  await expect(type('view link')).rejects.toThrow('no file');
  await expect(type(`view ../..${outside}/secret`)).rejects.toThrow('no file');
});

test('edit keeps bytes that are not UTF-8, creates files, and does not overwrite one', async () => {
  await type('edit {"path": "latin.txt", "old": "= 1", "new": "= 2"}');
  expect((await workspace.sandbox.readFile('/workspace/latin.txt')).toString('latin1')).toBe('caf\xe9 = 2\n');
  expect(await type('edit {"path": "new/file.txt", "new": "x"}')).toContain('Created');
  expect(await type('edit {"path": "new/file.txt", "new": "y"}')).toContain('exists');
});

test('grep starts from the files in focus, passes over ignored ones, and explains a bad pattern', async () => {
  await type('shell mkdir build; echo twelve | tee build/out > src/fresh');
  expect(await type('grep tw\\w+')).toBe('src/fresh\n1:twelve\nsrc/a b.txt\n2:two');
  expect(await type('grep (')).toContain('parenthesis');
});

test('listdir goes as deep as asked, but not into .git', async () => {
  const listing = await type('listdir {"depth": 2}');
  expect(listing).toContain('src/\nsrc/a b.txt');
  expect(listing).not.toContain('.git/HEAD');
});

test('shell shows as much of a command that worked as view does of a file', async () => {
  expect(await type('shell seq 2900')).toMatch(/^1\n(\d+\n){2898}2900\n\[exit 0\]$/);
  expect(await type('shell seq 4000')).toContain('the whole output is in');
});

test('shell keeps both ends of a long output, and the whole where the agent can read it', async () => {
  const output = await type('shell seq 50000; exit 3');
  expect(output).toMatch(/^1\n[\s\S]{0,8000}50000\n.*\n\[exit 3\]$/);
  expect(await type(`shell wc -l < ${/is in (\S+)\]/.exec(output)[1]}`)).toBe('50000\n[exit 0]');
  expect(await type('shell {"command": "echo begun; sleep 99", "timeout": 1}')).toContain('timed out');
});

test("shell keeps a failure's cause from the middle of a long output", async () => {
  const output = await type('shell seq 9000; echo "src/a.c:3:1: error: expected a type"; seq 9000; exit 1');
  expect(output).toContain('src/a.c:3:1: error: expected a type');
  expect(output.length).toBeLessThan(8300);
});

test('scratch files are told from new modules and tests', async () => {
  const { repository, commit } = workspace.environment;
  const strays = ['NOTES.md', 'check_it.py', 'src/debug.py', 'test_repro.py', 'tests/run.log'];
  const wanted = {
    'src/parse.py': '',
    'tests/test_parse.py': '',
    'helpers/dates.py': '',
    'src/lib.py': 'from helpers import dates',
  };
  const tree = await repository.withFiles(commit, {
    ...Object.fromEntries(strays.map((name) => [name, name])),
    ...wanted,
  });
  expect(await strayFiles(repository, commit, tree)).toEqual(strays);
});
