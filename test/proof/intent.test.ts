import { expect, test } from 'vitest';
import { checkIntent } from '../../worker/proof/checks/intent.ts';
import { isLower } from '../../worker/proof/patch/lowered-versions.ts';
import { undoneWork } from '../../worker/proof/patch/undone-work.ts';
import { repositoryOf } from '../support/environment.ts';
import { makeProject } from '../support/folders.ts';

/** Each file as it was, as the author left it, and as patched. */
function undone(files) {
  return undoneWork(
    Object.entries(files).map(([path, [old, authored, patched = authored]]) => ({
      path,
      old,
      authored,
      base: authored,
      patched,
    })),
  );
}

const FLOOR = 'exports.half = (n) => Math.floor(n / 2);\n';
const EXACT = 'exports.half = (n) => n / 2;\n';
const TOTAL = 'function total(items) {\n  return sum(items);\n}\n';
const DISCOUNT = 'function discount(amount) {\n  if (amount > 100) return amount * 0.9;\n  return amount;\n}\n';
const DISCOUNTED = DISCOUNT + TOTAL.replace('sum(items)', 'discount(sum(items))');
const OTHER_WORK = {
  'log.js': [null, 'const lines = [];\nexports.log = (line) => lines.push(line);\nexports.all = () => lines.join();\n'],
};

test.each([
  ['a revert', { 'a.js': [FLOOR, EXACT, FLOOR] }, /whole change to a.js/],
  ['a revert in other words', { 'a.js': [FLOOR, EXACT, `// Rounds.\n${FLOOR.replace('floor', 'trunc')}`] }, /most of/],
  ['a deleted feature', { 'a.js': [TOTAL, DISCOUNTED, TOTAL], ...OTHER_WORK }, /the new discount/],
  ['a feature that is left with no caller', { 'a.js': [TOTAL, DISCOUNTED, DISCOUNT + TOTAL] }, /the new discount/],
  ['a deleted file', { 'a.js': [FLOOR, EXACT], 'log.js': [...OTHER_WORK['log.js'], null] }, /the new log/],
  [
    'a setting that is turned back',
    { 'tsconfig.json': ['{"strict": false}', '{"strict": true}', '{"strict": false}'] },
    /whole/,
  ],
  ['a deletion that is put back', { 'a.js': [DISCOUNTED, TOTAL, `${DISCOUNTED}\n`] }, /most of/],
])('%s undoes the work', (_, files, words) => {
  expect(undone(files)).toMatch(words);
});

test.each([
  [
    'one wrong line of a larger change',
    { 'a.js': [EXACT, FLOOR, EXACT], 'b.js': [null, 'exports.twice = (n) => n * 2;\n'] },
  ],
  ['a line that is corrected', { 'a.js': [TOTAL, DISCOUNTED, DISCOUNTED.replace('> 100', '>= 100')] }],
  ['a one-line change that is carried further', { 'a.js': ['if (a > 5) b();', 'if (a > 6) b();', 'if (a >= 7) b();'] }],
  ['a caller that follows', { 'a.js': [FLOOR, EXACT], 'b.js': ['half(7);', 'half(7);', 'Math.floor(half(7));'] }],
  ['a renamed feature', { 'a.js': [TOTAL, DISCOUNTED, DISCOUNTED.replaceAll('discount', 'reduce')] }],
  [
    'a moved feature',
    { 'a.js': [TOTAL, DISCOUNTED, DISCOUNTED.replace(DISCOUNT, '')], 'b.js': [null, null, DISCOUNT] },
  ],
  ['formatting', { 'a.js': [TOTAL, DISCOUNTED.replaceAll('\n', ' '), DISCOUNTED] }],
])('%s does not', (_, files) => {
  expect(undone(files)).toBeNull();
});

test.each([
  ['4.0.0', '3.14.1', true],
  ['^4.0.0', '^3.14.0', true],
  ['^4.0.0', '4.0.0', true],
  ['*', '<2', true],
  ['>=1.0', '>=1.0,<2', true],
  ['>=1.0', '1.4', true],
  ['>=1.0', '>=1.0,!=2.1', true],
  ['v1.10.0', 'v1.9.9', true],
  ['4.0.0', '4.1.0', false],
  ['1.9', '1.10', false],
  ['^4.0.0', '^4.1.0', false],
  ['~=1.4', '~=2.0', false],
  ['>=1,<2', '>=1,<3', false],
  ['<2', '*', false],
  ['^1.0.0', '^1.0.0 || ^2.0.0', false],
])('from %s to %s is lower: %s', (from, to, lower) => {
  expect(isLower(from, to)).toBe(lower);
});

test('a lowered package, toolchain or new cap is named, and a raised one is not', async () => {
  const manifest = (version) => JSON.stringify({ dependencies: { yaml: version } });
  const files = { 'package.json': manifest('4.0.0'), '.nvmrc': '22\n', 'requirements.txt': 'flask\n' };
  const project = makeProject(files);
  const repository = await repositoryOf(project);
  const remarksOn = async (changed) => {
    const edits = Object.entries(changed).map(([path, after]) => ({ path, oldPath: path, before: files[path], after }));
    const tree = await repository.withFiles(project.commit, changed);
    return checkIntent({ repository, base: project.commit, tree, edits }, {}, true);
  };
  const lowered = { 'package.json': manifest('3.1.0'), '.nvmrc': '20\n', 'requirements.txt': 'flask\nwerkzeug<3\n' };
  expect(await remarksOn(lowered)).toMatchObject([
    { weight: 'review', text: expect.stringMatching(/yaml from 4.0.0 to 3.1.0, .nvmrc from 22 to 20, werkzeug to <3/) },
  ]);
  expect(await remarksOn({ 'package.json': manifest('4.1.0'), '.nvmrc': '24\n' })).toEqual([]);
});
