import { expect, test } from 'vitest';
import { createValuesTool } from '../../worker/agent/tools/debug-values.ts';
import { open } from '../runners/support.ts';
import { environmentOf } from '../support/environment.ts';

const PYTHON = `import multiprocessing, threading
def work(name):
    return name
jobs = [threading.Thread(target=work, args=(n,)) for n in (1, 2, 3)] + [multiprocessing.Process(target=work, args=(4,))]
jobs[3].start()
for job in jobs[:3]: job.start()
for job in jobs: job.join()
`;

test('reads threads that reach a line together, and a child process', async () => {
  const workspace = await open(await environmentOf({ 'a.py': PYTHON }, { command: 'python a.py' }));
  const tool = createValuesTool({ workspace, timeoutMs: 90_000 });
  const { output } = await tool.run({ at: [{ line: 'a.py:3', print: ['name'] }], command: 'python a.py' });
  expect(output.match(/name = \d/g)?.sort(), output).toEqual([1, 2, 3, 4].map((name) => `name = ${name}`));
  expect(output).toMatch(/a\.py:3 \[process \d+, thread \d+\]/);
});
