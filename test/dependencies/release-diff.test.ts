import { expect, test } from 'vitest';
import { interfaceChanges, parseReleaseDiff, releaseNotes } from '../../worker/agent/updates/release-diff.ts';

function changed(path, ...lines) {
  return `diff --git old/${path} new/${path}\n--- old/${path}\n+++ new/${path}\n@@ -1 +1 @@\n${lines.join('\n')}\n`;
}

const DIFF = [
  changed('CHANGELOG.md', '+## 2.0', '+- Removed `open`, see [why](https://a.test/1).', ' ## 1.0'),
  changed('package.json', '-  "main": "a.js",', '+  "type": "module",'),
  changed(
    'a.d.ts',
    '-  close(force: boolean): void;',
    '+  close(options: Options): void;',
    '-export function unused(): void;',
  ),
  changed('b.py', '-def open(path):', '-def moved(x):'),
  changed('c.py', '+def moved(x):'),
  changed('interface.javap', '-a.Door: public void lock(int);', '-a.Window: public void lock(long);'),
  'diff --git old/v4.js old/v4.js\ndeleted file mode 100644\n--- old/v4.js\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n',
].join('');

test('the interface lists what the project uses and lost, with what the failure names first', () => {
  const code = "require('pkg/v4'); close(); open(); moved(); new Door().lock()";
  expect(interfaceChanges(parseReleaseDiff(DIFF), code, 'no attribute open').split('\n')).toEqual([
    '- "main": "a.js",',
    '+ "type": "module",',
    '- v4.js: the file is gone',
    '- b.py: def open(path):',
    '- a.d.ts: close(force: boolean): void;',
    '+ a.d.ts: close(options: Options): void;',
    '- a.Door: public void lock(int);',
  ]);
});

test('short release notes are whole, and long ones are cut to the breaks', () => {
  expect(releaseNotes(parseReleaseDiff(DIFF))).toBe('## 2.0\n- Removed `open`, see [why].');
  const long = changed(
    'HISTORY.md',
    '+### Breaking',
    '+- Order is',
    '+  random.',
    '+### Other',
    ...Array(500).fill('+- Faster.'),
  );
  expect(releaseNotes(parseReleaseDiff(long))).toBe('### Breaking\n- Order is random.');
});

test('a diff that is cut off anywhere gives the files that came before the cut', () => {
  const whole = parseReleaseDiff(DIFF);
  for (let end = 0; end < DIFF.length; end++) {
    const files = parseReleaseDiff(DIFF.slice(0, end)).slice(0, -1);
    expect(files).toEqual(whole.slice(0, files.length));
  }
});
