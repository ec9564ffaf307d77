import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createProcessTool } from '../../worker/agent/tools/process.ts';
import { ProcessGroup } from '../../worker/observe/processes/process-group.ts';
import { Timeline } from '../../worker/observe/processes/timeline.ts';
import { inWorkspace } from './support.ts';

test('interleaved heartbeats fold, and the first anomaly outlasts any amount of later output', () => {
  const timeline = new Timeline();
  for (let beat = 0; beat < 1000; beat++) for (const name of ['a', 'b']) timeline.add(name, `beat ${beat}`);
  timeline.add('a', 'handed over, 0 errors');
  timeline.add('b', 'ERROR stale read');
  for (let line = 0; line < 20_000; line++)
    timeline.add(
      'a',
      line.toString(26).replace(/\d/g, (n) => 'QRSTUVWXYZ'[n]),
    );
  timeline.add('b', 'the end');
  const text = timeline.render(40);
  expect(text).toContain(
    'b| beat 2 [and 997 like it, the last: beat 999]\na| handed over, 0 errors\nb| ERROR stale read',
  );
  expect(text).toMatch(/\[… 19\d{3} lines cut …\][\s\S]*b\| the end$/);
  expect(text.split('\n').length).toBeLessThanOrEqual(41);
});

test('the timeline does not depend on how output is split into chunks', () => {
  const chunks = fc.array(fc.string({ unit: fc.constantFrom('a', '1', '\n', ' ', 'error'), maxLength: 8 }));
  const rendered = (pieces) => {
    const timeline = new Timeline();
    for (const piece of pieces) timeline.write('p', piece);
    return timeline.render(20);
  };
  fc.assert(
    fc.property(chunks, (pieces) => rendered(pieces) === rendered([pieces.join('')])),
    { seed: 1 },
  );
});

test("a process's exit comes after all its output", async () => {
  await inWorkspace({ 'README.md': '' }, 'true', async (workspace) => {
    const group = new ProcessGroup(workspace);
    await group.start('job', '(sleep 0.1; printf late) & exit 3');
    await expect.poll(() => group.describe(), { timeout: 20_000 }).toBe('job: exit 3');
    expect(group.read(1000)).toBe('job| late\njob| [exit 3]');
  });
});

test('processes start, pause, resume and stop by name, and wrong calls say what to do', async () => {
  await inWorkspace({ 'README.md': '' }, 'true', async (workspace) => {
    const tool = createProcessTool(workspace);
    const call = async (words) => (await tool.run(tool.input.parse(tool.shortForm(words)))).output;
    const eventually = (words) => expect.poll(() => call(words), { timeout: 20_000 });

    await call('start server echo up; until [ -e /tmp/go ]; do sleep 0.05; done; echo served >&2; sleep 600');
    await eventually('read').toContain('server| up');
    await expect(call('start server true')).rejects.toThrow('server is running');
    expect(await call('pause server')).toBe('[server: paused]');
    await call('start client touch /tmp/go; printf sent; exit 3');
    await eventually('read client').toContain('client| sent\nclient| [exit 3]');
    expect(await call('read')).not.toContain('served');
    await call('resume server');
    await eventually('read').toMatch(/client\| sent[\s\S]*server\| served/);
    expect(await call('stop server')).toBe('[server: exit 143, client: exit 3]');
    await expect(call('pause cache')).rejects.toThrow('Started so far: server, client');
    await expect(call('start cache')).rejects.toThrow('give its command');
    await tool.close();
  });
});
