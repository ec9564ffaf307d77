import fc from 'fast-check';
import { expect, test } from 'vitest';
import { crashFrames, describeFrame } from '../../worker/languages/stack-frames.ts';

const FILES = [
  'src/pool.c',
  'app/jobs.py',
  'lib/queue.js',
  'store/get.go',
  'src/lib.rs',
  'src/main/java/org/demo/Cart.java',
  'a/same.c',
  'b/same.c',
];

test.each([
  ['a sanitizer', '    #1 0x55d0c8 in pool_take /home/ci/proj/src/pool.c:41:9', 'src/pool.c:41 in pool_take'],
  ['undefined behaviour', '../src/pool.c:7:12: runtime error: signed integer overflow', 'src/pool.c:7'],
  ['gdb', '#0  0x0000555 in pool_take (pool=0x0, size=4) at pool.c:41', 'src/pool.c:41 in pool_take'],
  ['Valgrind', '==12==    at 0x4005F1: pool_take (pool.c:41)', 'src/pool.c:41 in pool_take'],
  ['a kernel', '[  12.5]  pool_take.isra.0+0x1a/0x40', 'pool_take'],
  ['a decoded kernel', ' pool_take+0x1a/0x40 src/pool.c:41', 'src/pool.c:41 in pool_take'],
  ['Go', 'example.com/db/store.(*Store).Get(0x0, {0x1})\n\t/build/store/get.go:19 +0x1d', 'store/get.go:19 in Get'],
  ['a Rust panic', "thread 'main' panicked at src/lib.rs:8:5:", 'src/lib.rs:8'],
  ['a Rust backtrace', '   3: demo::parse\n             at ./src/lib.rs:8:5', 'src/lib.rs:8 in parse'],
  ['Python on Windows', '  File "C:\\proj\\app\\jobs.py", line 3, in start\r', 'app/jobs.py:3 in start'],
  ['Node', '    at async Queue.drain (file:///srv/lib/queue.js:22:7)', 'lib/queue.js:22 in Queue.drain'],
  ['Java', '\tat org.demo.Cart$Line.total(Cart.java:30)', 'src/main/java/org/demo/Cart.java:30 in total'],
])('reads a frame from %s', (_name, report, expected) => {
  expect(crashFrames(report, FILES).map(describeFrame)).toEqual([expected]);
});

test("leaves out other code's frames, and a name that fits two files", () => {
  const report = [
    'at x (/srv/node_modules/q/lib/queue.js:1:1)',
    '#0 0x1 in f same.c:3',
    '\tat java.base/java.util.List.of(List.java:9)',
  ];
  expect(crashFrames(report.join('\n'), FILES)).toEqual([]);
});

test('any text gives only files of the project', () => {
  const text = fc.string({
    unit: fc.constantFrom('#1 ', 'at ', 'src/', 'pool.c', ':4', ' ', '(', ')', '\n', 'f', '../', 'x.c'),
    maxLength: 40,
  });
  fc.assert(
    fc.property(text, (report) =>
      crashFrames(report, FILES).every((frame) => !frame.path || FILES.includes(frame.path)),
    ),
    { seed: 1, numRuns: 500 },
  );
});
