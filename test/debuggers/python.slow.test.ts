import { describe, expect, test } from 'vitest';
import { DebugSession } from '../../worker/observe/debuggers/session.ts';
import { testDrivers } from '../support/sandbox.ts';
import { debugProject } from './support.ts';

const CART = `class Item:
    def __init__(self, price):
        self.price = price


def total(items):
    result = 0
    for item in items:
        result += item.price
    return result - 1
`;
const FILES = {
  'cart.py': CART,
  'test_cart.py': `import unittest
from cart import Item, total


class CartTest(unittest.TestCase):
    def test_total(self):
        try:
            int("handled")
        except ValueError:
            pass
        found = total([Item(2), Item(5)])
        self.assertEqual(found, 7)
`,
};
const COMMAND = 'python3 -m unittest';

describe.each(await testDrivers())('in $name', (driver) => {
  test('stops at a condition, follows an edit, and stops at the assertion that the runner catches', async () => {
    const { debug, tool, workspace } = await debugProject(FILES, COMMAND, driver);
    const stop = await debug({
      break: ['cart.py:9 if item.price == 5'],
      action: 'run',
      print: ['result * 10', 'nope'],
    });
    expect(stop).toContain('Breakpoint in total at cart.py:9');
    expect(stop).toContain('> B 9|        result += item.price');
    expect(stop).toContain('item = Item{price: 5}');
    expect(stop).toContain('result * 10 = 20');
    expect(stop).toMatch(/nope.*NameError/);
    expect(await debug('next')).toContain('result = 7');
    expect(await debug('up')).toContain('In test_total at test_cart.py:11');

    await workspace.sandbox.writeFile('/workspace/cart.py', `import os\nimport sys\n${CART}`);
    expect(await tool.breakpointLines('cart.py')).toEqual([11]);
    expect(await debug('print item.price')).toMatch(/restarted.*cart\.py:11.*item\.price = 5/s);
    expect(await debug('continue')).toMatch(/AssertionError: 6 != 7\nin test_total at test_cart\.py:12.*found = 6/s);
    expect(await debug('continue')).toMatch(/FAILED.*exit status 1/s);
  });
});

test('reaches forked and spawned children', async () => {
  const main = `import multiprocessing, subprocess, sys
def work(number):
    print(number)
if sys.argv[1:]:
    work(2)
else:
    child = multiprocessing.get_context("fork").Process(target=work, args=(1,))
    child.start()
    child.join()
    subprocess.run([sys.executable, "main.py", "child"])
`;
  const { debug } = await debugProject({ 'main.py': main }, 'python3 main.py');
  expect(await debug({ break: ['main.py:3'], action: 'run' })).toContain('number = 1');
  expect(await debug('continue')).toContain('number = 2');
  expect(await debug('continue')).toContain('exit status 0');
});

test('reads every thread of a deadlocked program', async () => {
  const main = `import threading
lock = threading.Lock()
def worker():
    print("waiting")
    lock.acquire()
lock.acquire()
thread = threading.Thread(target=worker)
thread.start()
thread.join()
`;
  const { workspace } = await debugProject({ 'main.py': main }, 'true');
  const step = { phase: 'check', run: 'python3 main.py', cwd: '.', env: {} };
  const session = await DebugSession.start({ workspace, step, timeoutMs: 60_000 });
  await expect.poll(() => session.takeOutput(), { timeout: 60_000 }).toContain('waiting');
  expect(await session.wait(200)).toEqual({ kind: 'running' });
  const places = (await session.stacks()).map(({ frames }) => frames.find((frame) => frame.inProject)?.line);
  expect(places.sort()).toEqual([5, 9]);
  const [stop] = await session.pause();
  expect(await session.move(stop, 'continue', 200)).toEqual({ kind: 'running' });
  expect(session.takeNotices()).toEqual([]);
  await session.close();
});
