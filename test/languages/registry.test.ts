import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { isTestFile, roleOf } from '../../worker/languages/file-roles.ts';
import { isPresent } from '../../worker/languages/parts/lacking.ts';
import { LANGUAGES } from '../../worker/languages/registry.ts';
import { TOOLCHAINS } from '../../worker/languages/toolchains.ts';
import { RUNNERS } from '../../worker/observe/runners/registry.ts';

test('the registry and the folders agree', () => {
  const folders = readdirSync('worker/languages', { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(folders.map(({ name }) => name).sort()).toEqual(['parts', ...LANGUAGES.map(({ name }) => name)].sort());
});

test.each([
  ['toolchains', TOOLCHAINS.map(({ name }) => name)],
  ['runners', RUNNERS.map(({ name }) => name)],
  ['preinstalled programs', TOOLCHAINS.flatMap(({ preinstalled }) => preinstalled?.programs ?? [])],
])('no two %s share a name', (_, names) => {
  expect(names).toEqual([...new Set(names)]);
});

describe.each(LANGUAGES)('$name', (language) => {
  const hasGuest = (name, folder = language.name) => existsSync(`worker/languages/${folder}/guest/${name}`);
  const { probes, fixers } = language;

  test('has every part, or says why not', () => {
    const lists = {
      toolchains: language.toolchains,
      runners: language.runners,
      grammars: language.grammars,
      frames: language.frames.forms,
      fixers: fixers.checks,
      files: Object.keys(language.files),
    };
    expect(Object.keys(lists).filter((part) => lists[part].length === 0)).toEqual([]);
    for (const part of [language.debugger, probes.coverage, probes.values]) {
      expect(part).toBeDefined();
      if (!isPresent(part)) expect(part.lacking).toMatch(/^[A-Z].{15,}\.$/);
    }
    expect(language.proof.canaries).toBeTypeOf('function');
    expect(language.grammars.map((grammar) => grammar.language)).toContain(language.name);
  });

  test('has the guest files that its parts count on', () => {
    if (language.shimmed.length > 0) expect(hasGuest('wrap.sh') || hasGuest('preload.sh')).toBe(true);
    else expect(language.runners.every((runner) => runner.collect)).toBe(true);
    const { name } = language.debugger;
    if (name) expect(hasGuest('debug.sh', name) || hasGuest('preload.sh', name)).toBe(true);
    if (probes.coverage === 'preload') expect(hasGuest('preload.sh')).toBe(true);
  });
});

test.each([
  ['e2e/login.js', true],
  ['src/__tests__/sum.ts', true],
  ['src/sum.spec.tsx', true],
  ['pkg/tree_test.go', true],
  ['src/test/java/CartIT.java', true],
  ['src/contest.py', false],
  ['src/latest/index.js', false],
  ['src/spec_parser.py', false],
])('%s is a test file: %s', (file, expected) => {
  expect([isTestFile(file), roleOf(file) === 'test']).toEqual([expected, expected]);
});
