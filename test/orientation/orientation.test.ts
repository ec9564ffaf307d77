import fc from 'fast-check';
import { expect, test } from 'vitest';
import { customsOf } from '../../worker/orientation/customs.ts';
import { orientation } from '../../worker/orientation/orientation.ts';
import { passagesOf } from '../../worker/orientation/passages.ts';
import { repositoryOf } from '../support/environment.ts';
import { commitFiles, makeProject } from '../support/folders.ts';

const FILLER = Array.from({ length: 40 }, (_, n) => `def other_${n}(value):\n    return value + ${n}\n\n\n`).join('');
const CART = `${FILLER}def _cents(amount):
    return int(amount * 100)


def apply_discount(total, percent):
    """Takes a discount off.

    First remark.
    Second remark.
    Third remark.
    """
    return _cents(total * (1 - percent / 100))
`;
const FILES = {
  'shop/cart.py': CART,
  'examples/discounts.py': 'def apply_discount(total):\n    return total\n',
  'tests/test_cart.py': `from shop import cart\n\n\n${FILLER}def test_discount():\n    assert cart.apply_discount(2, 50) == 100\n`,
};

async function orientationOf(report, files = FILES) {
  const project = makeProject(files);
  return orientation(await repositoryOf(project), project.commit, report);
}

test('a report in plain words finds its function, what that calls, and a test to imitate', async () => {
  const { excerpts } = await orientationOf('Applying discounts loses a penny.');
  expect(excerpts).toContain('165|def apply_discount(total, percent):');
  expect(excerpts).toContain('162|    return int(amount * 100)');
  expect(excerpts).toMatch(/1\|from shop import cart.*\|def test_discount/s);
  expect(excerpts).not.toMatch(/other_39|examples/);
});

test('a long docstring is folded, and the lines after it keep their numbers', async () => {
  const { excerpts } = await orientationOf('Applying discounts loses a penny.');
  expect(excerpts).toContain('168|    First remark.\n…\n172|    return _cents(');
});

test('among more files than are read, the one with a name from the report is', async () => {
  const many = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`a/m${n}.py`, `LIMIT = ${n}\n`]));
  const { layout, excerpts } = await orientationOf('apply_discount is off by one.', { ...many, ...FILES });
  expect(layout).toContain('apply_discount:\n  shop/cart.py:165: def apply_discount');
  expect(excerpts).toContain('165|def apply_discount');
});

test('without a report there is only the layout', async () => {
  expect(await orientationOf('')).toEqual({ layout: 'Source: shop/cart.py\nTests: tests/test_cart.py', excerpts: '' });
});

test('the customs are the notes for contributors, the start of the changelog and the last titles', async () => {
  const project = makeProject({ 'AGENTS.md': 'Use tabs.\n', 'CHANGES.rst': `Unreleased\n${'\n'.repeat(20)}Old\n` });
  project.commit = commitFiles(project.folder, { 'a.py': '' }, 'fix: round up');
  expect(await customsOf(await repositoryOf(project), project.commit)).toEqual({
    conventions: 'Use tabs.',
    changelog: 'CHANGES.rst begins:\nUnreleased',
    titles: expect.stringMatching(/^"fix: round up", "/),
  });
});

test('passages are short, and hold each line with text once, under its number', () => {
  const line = fc.constantFrom('', ' ', 'a', '  b', '\tc', '    d');
  fc.assert(
    fc.property(fc.array(line, { maxLength: 400, size: 'max' }), (lines) => {
      const passages = passagesOf('file', lines);
      const numbered = (texts, first) => texts.flatMap((text, n) => (text.trim() ? [`${first + n}|${text}`] : []));
      expect(passages.flatMap(({ text, first }) => numbered(text.split('\n'), first))).toEqual(numbered(lines, 1));
      expect(passages.filter(({ first, last }) => last - first >= 70)).toEqual([]);
    }),
    { seed: 1 },
  );
});
