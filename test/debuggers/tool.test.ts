import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { parseRecord, quote } from '../../worker/languages/c/gdb/mi.ts';
import { expectsException } from '../../worker/languages/javascript/debugger/handled.ts';
import { createMessageReader } from '../../worker/languages/parts/dap/client.ts';
import { followLine } from '../../worker/observe/debuggers/breakpoints.ts';
import { consoleOn, debugProject } from './support.ts';

const SEEDED = { seed: 1, numRuns: 200 };

test('mistakes are observations, and breakpoints survive a checkpoint', async () => {
  const files = { 'Main.java': 'class Main {}\n', 'tool.py': 'a = 1\n\nb = 2\n' };
  const { debug, tool, workspace } = await debugProject(files, 'mvn test');
  expect(await debug('run')).toContain('No debugger fits `mvn test`');
  expect(await debug('next')).toBe('No program is running: use run.');
  expect(await debug('break Main.java:1')).toBe('No debugger fits Main.java.');
  expect(await debug('break gone.py:1')).toBe('There is no file gone.py.');
  expect(await debug('break tool.py:9')).toBe('There is no line 9: tool.py has 3.');
  expect(await debug('break tool.py:2')).toBe('tool.py:2 has no code.');
  expect(await debug('break tool.py')).toContain('FILE:LINE');
  expect(() => tool.shortForm('dance')).toThrow('Use: debug break');
  expect(JSON.stringify(z.toJSONSchema(tool.input)).length + tool.description.length).toBeLessThan(900);

  await debug({ break: ['./tool.py:1', 'tool.py:3 if a > 0'] });
  const restored = consoleOn(workspace, 'true');
  restored.tool.restoreState(JSON.parse(JSON.stringify(tool.saveState())));
  expect(await restored.debug('break')).toBe('Breakpoints: tool.py:1, tool.py:3 if a > 0');
  await workspace.sandbox.writeFile('/workspace/tool.py', '\nb = 2\n');
  expect(await restored.debug('break')).toBe(
    'The breakpoint at tool.py:1 went with its line.\nBreakpoints: tool.py:2 if a > 0',
  );
  expect(await restored.debug('run')).toMatch(/started no python process.*exit status 0/s);
});

test('a breakpoint follows a line that is indented or rewritten', () => {
  expect(followLine(['a', 'b', 'c'], ['a', 'if x:', '  b', 'c'], 2)).toBe(3);
  expect(followLine(['a', 'return sum - 1', 'c'], ['a', 'log()', 'return sum', 'c'], 2)).toBe(3);
});

test('DAP messages are read however the stream is cut', () => {
  const property = fc.property(
    fc.array(fc.string({ unit: 'grapheme' })),
    fc.integer({ min: 1, max: 40 }),
    (bodies, size) => {
      const stream = Buffer.from(
        bodies.map((body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`).join(''),
      );
      const read = createMessageReader();
      const found = [];
      for (let at = 0; at < stream.length; at += size) found.push(...read(stream.subarray(at, at + size)));
      expect(found).toEqual(bodies);
    },
  );
  fc.assert(property, SEEDED);
});

test("gdb's records keep any text", () => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), (text) => {
    expect(parseRecord(`7^done,stack=[frame={a=${quote(text)}},frame={}],b="\\303\\251"`)).toEqual({
      token: 7,
      kind: '^done',
      results: { stack: [{ a: text }, {}], b: 'é' },
    });
  });
  fc.assert(property, SEEDED);
});

test.each([
  ['try { HERE() } catch {}', true],
  ['try { HERE() } finally {}', false],
  ['try {} catch { HERE() }', false],
  ['try { later(() => HERE()) } catch {}', false],
  ['expect(() => HERE()).toThrow()', true],
  ['expect(HERE()).toBe(1)', false],
])('an exception in `%s` is expected: %s', (source, expected) => {
  expect(expectsException(source, { file: 'a.ts', line: 1, column: source.indexOf('HERE') })).toBe(expected);
});
