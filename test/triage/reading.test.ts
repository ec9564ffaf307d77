import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LOG_LIMIT_BYTES } from '../../worker/replay/log/read-lines.ts';
import { triageLog, triageText } from '../../worker/replay/log/triage.ts';
import { chatter, inChunks, job, step } from './logs.ts';

const CAUSE = "src/café.c:41:7: error: 'total' undeclared";
const LOG = job(step('make', ['cc -c src/café.c', CAUSE]));

test.each([
  ['CRLF', Buffer.from(LOG.replaceAll('\n', '\r\n'))],
  ['bare CR', Buffer.from(LOG.replaceAll('\n', '\r'))],
  ['no-break spaces, as copied from a web page', Buffer.from(LOG.replaceAll(' ', '\u00a0'))],
  ['a byte-order mark', Buffer.from(`\ufeff${LOG}`)],
  ['Windows-1252', Buffer.from(LOG, 'latin1')],
  ['one line in Windows-1252', Buffer.concat([Buffer.from('menú\n\0\n', 'latin1'), Buffer.from(LOG)])],
  ['UTF-16LE', Buffer.from(`\ufeff${LOG}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\ufeff${LOG}`, 'utf16le').swap16()],
  ['UTF-16 with no mark', Buffer.from(LOG, 'utf16le')],
  ['gh prefixes', Buffer.from(LOG.replace(/^(?=.)/gm, 'build (20)\tRun make\t'))],
  ...['\x1b', '^[', '␛', '\\u001b', '\\033', ''].map((spelling): [string, Buffer] => [
    `colours spelled ${JSON.stringify(spelling)}`,
    Buffer.from(LOG.replace('error: ', `${spelling}[1;31merror: ${spelling}[0m`)),
  ]),
])('reads a log with %s', async (_, bytes) => {
  expect(await triageLog(inChunks(bytes, 7))).toEqual(triageText(LOG));
  expect(triageText(LOG).excerpt).toBe(`cc -c src/café.c\n${CAUSE}\n##[error]Process completed with exit code 1.`);
});

test.each(['latin1', 'utf8', 'utf16le'])('reads %s whose first accent comes late', async (encoding) => {
  const log = job(step('make', [...chatter(600), CAUSE]));
  expect((await triageLog(inChunks(Buffer.from(log, encoding), 4097))).excerpt).toContain(CAUSE);
});

test('finds a cause far from both ends of a long step', () => {
  const triage = triageText(job(step('make', [...chatter(25_000), CAUSE, '  total += 1;', ...chatter(25_000)])));
  expect(triage.excerpt).toContain(`${CAUSE}\n  total += 1;`);
});

test('finds a cause inside one giant line', () => {
  expect(triageText(`${'word '.repeat(100_100)}${CAUSE} ${'word '.repeat(100_000)}`).excerpt).toContain(CAUSE);
});

test('refuses an archive, and a log past the limit', async () => {
  await expect(triageLog(inChunks(gzipSync(LOG), 1000))).rejects.toThrow(/gzip archive/);
  const huge = new Uint8Array(LOG_LIMIT_BYTES + 1);
  await expect(triageLog(inChunks(huge, huge.length))).rejects.toThrow(/larger than 512 MB/);
});

test('gives the same bounded result however any text is cut into chunks', async () => {
  const piece = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.constantFrom('\n', '\r', '\r\n', '\x1b[0m', CAUSE, '##[error]', '##[group]Run x\n', 'long '.repeat(900)),
  );
  const property = fc.asyncProperty(
    fc.array(piece, { maxLength: 40 }),
    fc.integer({ min: 1, max: 300 }),
    async (pieces, size) => {
      const text = pieces.join('');
      const triage = await triageLog(inChunks(Buffer.from(text), size));
      expect(triage).toEqual(triageText(text));
      expect(triage.excerpt.length).toBeLessThanOrEqual(8000);
      expect(triage.excerpt).not.toContain('\x1b');
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
