import { expect, test } from 'vitest';
import { customsOf } from '../../worker/agent/customs.ts';
import { orientation } from '../../worker/agent/orientation.ts';
import { repositoryOf } from '../support/environment.ts';
import { commitFiles, makeProject } from '../support/folders.ts';

test("the layout leaves examples aside, and says where the report's names are defined and tested", async () => {
  const project = makeProject({
    'shop/cart.py': '# See apply_discount.\ndef apply_discount(total):\n    return total\n',
    'examples/sale.py': 'def apply_discount(total):\n    return 0\n',
    'tests/test_cart.py': 'from shop.cart import apply_discount\n',
  });
  const text = await orientation(await repositoryOf(project), project.commit, 'apply_discount loses a penny.');
  expect(text.split('\n')).toEqual([
    'Source: shop/cart.py',
    'Tests: tests/test_cart.py',
    'apply_discount:',
    '  shop/cart.py:2: def apply_discount(total):',
    '  tests: tests/test_cart.py:1',
  ]);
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
