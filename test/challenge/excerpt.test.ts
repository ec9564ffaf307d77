import { expect, test } from 'vitest';
import { excerptOf } from '../../worker/agent/challenger/excerpt.ts';

function define(name, length = 10) {
  const body = Array.from({ length }, (_, index) => `    ${name}_${index} = ${index}\n`).join('');
  return `def ${name}(given):\n${body}    return given\n\n`;
}

const OTHERS = (prefix) => Array.from({ length: 20 }, (_, index) => define(`${prefix}${index}`)).join('');
const BEFORE = `${OTHERS('a')}${define('long', 80)}${OTHERS('b')}${define('middle')}${OTHERS('c')}${define('last')}`;

function excerptAfter(edits, limit) {
  const after = edits.reduce((text, [old, replacement]) => text.replace(old, replacement), BEFORE);
  const shown = excerptOf({ path: 'lib.py', before: BEFORE, after }, limit);
  expect(shown.length).toBeLessThanOrEqual(limit);
  return shown;
}

test('a changed function is shown whole, however far its start is from the change', () => {
  expect(excerptAfter([['long_70 = 70', 'long_70 = 0']], 2000)).toMatch(/^…\n.*def long\(.*long_79.*\n…$/s);
});

test('where room is short, every change loses some context and none is cut out', () => {
  const edits = ['long_40', 'middle_5', 'last_5'].map((name) => [`${name} = `, `${name} += `]);
  expect(excerptAfter(edits, 600)).toMatch(/long_39.*long_40 \+=.*middle_4.*middle_5 \+=.*last_5 \+=.*last_6/s);
});

test('a removal is shown where it now is, beside additions elsewhere', () => {
  const edits = [
    [OTHERS('a'), ''],
    ['    middle_5 = 5\n', ''],
    ['last_5 = 5', 'last_5 = 0'],
  ];
  expect(excerptAfter(edits, 3000)).toMatch(/def middle\(.*middle_4 = 4\n {4}middle_6.*last_5 = 0/s);
});
