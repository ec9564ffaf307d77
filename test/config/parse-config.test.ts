import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { configJsonSchema, MAX_CONFIG_BYTES, parseConfig } from '../../src/config/parse-config.ts';
import { DEFAULT_CONFIG } from '../../src/domain/config.ts';
import { UsageError } from '../../src/domain/errors.ts';
import { packageFile } from '../../src/domain/package-file.ts';

const TEXT = 'dryRun: true\nsetup:\n  test: |\n    make\n    make check\n  toolchains:\n    python: 3.10\n';

test.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['a byte-order mark and CRLF', Buffer.from(`\uFEFF${TEXT.replaceAll('\n', '\r\n')}`)],
  ['UTF-16LE', Buffer.from(`\uFEFF${TEXT}`, 'utf16le')],
  ['UTF-16BE with no mark', Buffer.from(TEXT, 'utf16le').swap16()],
])('reads %s', (_name, bytes) => {
  expect(parseConfig(bytes, 'a.yml')).toMatchObject({
    dryRun: true,
    setup: { test: 'make\nmake check\n', toolchains: { python: '3.10' } },
  });
});

test.each(['', '# nothing\n', '---\n', 'setup:\n  # test: make\nlimits:\n'])('%j means the defaults', (text) => {
  expect(parseConfig(text, 'a.yml')).toEqual(DEFAULT_CONFIG);
});

test('an amount may end in zero', () => {
  expect(parseConfig('limits: { dollars: 2.50 }', 'a.yml').limits.dollars).toBe(2.5);
});

test.each([
  ['dryRun: true\nsetup:\n  tests: make\n', /a\.yml:3: setup\.tests: Unknown key\n.*install, build, test/],
  ['\nlimits:\n  steps: many\n', /a\.yml:3: limits\.steps: .*number/],
  ['dryRun: true\ndryRun: false\n', /a\.yml:2: .*unique/],
  ['protectedPaths:\n  - *.lock\n', /a\.yml:2: .*\n.*quotes/],
  ['- one\n', /a\.yml:1: the whole file/],
  ['setup: &a\n  env: *a\n', /cannot be expanded/],
])('names the mistake in %j', (text, message) => {
  expect(() => parseConfig(text, 'a.yml')).toThrow(message);
});

test('refuses a huge file and runaway aliases', () => {
  expect(() => parseConfig('#'.repeat(MAX_CONFIG_BYTES + 1), 'a.yml')).toThrow(/larger than 64 KiB/);
  const levels = Array.from({ length: 12 }, (_, n) => `k${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
  expect(() => parseConfig(['k0: &a0 x', ...levels].join('\n'), 'a.yml')).toThrow(/cannot be expanded/);
});

test('any text is a configuration or a usage error', () => {
  const piece = fc.constantFrom('setup', ':', ' ', '\n', '- ', '&a ', '*a', '[', '}', '"', '<<', '3.10', '!!x ', '\t');
  const property = fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
    try {
      return parseConfig(pieces.join(''), 'a.yml').version === 1;
    } catch (error) {
      return error instanceof UsageError;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('schema/agent-fix.schema.json is current', () => {
  const file = packageFile('schema/agent-fix.schema.json');
  expect(JSON.parse(readFileSync(file, 'utf8')), 'Run `npx tsx schema/generate.mjs`').toEqual(configJsonSchema());
});

test("keeps every value of release 0.1.0's settings", () => {
  const text = readFileSync(packageFile('test/fixtures/release-0.1.0/agent-fix.yml'), 'utf8');
  expect(parseConfig(text, 'a.yml')).toMatchObject(parse(text));
});
