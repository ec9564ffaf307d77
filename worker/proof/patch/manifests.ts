import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as toml from 'smol-toml';

type Table = Record<string, unknown>;

interface Format {
  parse(text: string): unknown;
  stringify(table: Table): string;
  /** The keys that configure the check, as paths. */
  settings(base: Table, patched: Table): string[][];
}

function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function valueAt(table: Table, keys: readonly string[]): unknown {
  return keys.reduce<unknown>(
    (value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    table,
  );
}

function withValue(table: Table, [key = '', ...rest]: readonly string[], value: unknown): Table {
  const inner = table[key];
  const next = rest.length === 0 ? value : withValue(isTable(inner) ? inner : {}, rest, value);
  const { [key]: _old, ...others } = table;
  const isGone = next === undefined || (rest.length > 0 && isDeepStrictEqual(next, {}));
  return isGone ? others : { ...table, [key]: next };
}

function keyPaths(list: string): string[][] {
  return list.split(' ').map((keys) => keys.split('.'));
}

/** Keys that are named for a check, as those of a project's own linter are. */
function checkerKeys(...tables: unknown[]): string[] {
  const keys = tables.flatMap((table) => Object.keys(isTable(table) ? table : {}));
  return keys.filter((key) => /lint|check|format|fmt|style|test/i.test(key));
}

/** A script that the patch adds runs only as the hook of one that was there. */
function scriptSettings(base: Table): string[][] {
  const names = Object.keys(isTable(base.scripts) ? base.scripts : {});
  return [...names, 'install'].flatMap((name) => ['', 'pre', 'post'].map((hook) => ['scripts', hook + name]));
}

const FORMATS: Record<string, Format> = {
  'package.json': {
    parse: JSON.parse,
    stringify: (table) => `${JSON.stringify(table, null, 2)}\n`,
    settings: (base, patched) => [
      ...scriptSettings(base),
      ...checkerKeys(base, patched).map((key) => [key]),
      ...keyPaths('jest mocha ava tap c8 nyc babel prettier xo standard config workspaces'),
    ],
  },
  'pyproject.toml': {
    ...toml,
    settings: (base, patched) => [
      ...'coverage tox ruff mypy pyright ty flake8 black isort'.split(' ').map((tool) => ['tool', tool]),
      ...checkerKeys(base.tool, patched.tool).map((tool) => ['tool', tool]),
      ['project', 'entry-points', 'pytest11'],
    ],
  },
  'Cargo.toml': {
    ...toml,
    settings: () =>
      keyPaths(
        'lib.test lib.doctest lib.harness bin test lints profile features.default package.autotests ' +
          'workspace.lints workspace.members workspace.default-members workspace.exclude',
      ),
  },
  'setup.cfg': {
    parse: (text) => Object.fromEntries(text.split(/^(?=\[)/m).map((part) => [part.split('\n')[0]?.trim(), part])),
    stringify: (sections) => Object.values(sections).join('\n'),
    settings: (base, patched) =>
      Object.keys({ ...base, ...patched })
        .filter((section) => /^\[(tool:|flake8|mypy|pycodestyle|isort|coverage|tox|pylint)/.test(section))
        .map((section) => [section]),
  },
};

function parseTable(format: Format, text: string): Table | null {
  try {
    const parsed = format.parse(text);
    return isTable(parsed) ? parsed : null;
  } catch {
    return null;
  }
}

/**
 * The patched manifest with the base's settings for the check, keeping new dependencies and versions. A manifest that
 * does not parse is returned as patched: it is the failure itself, or it will cause one.
 */
export function withBaseSettings(file: string, baseText: string, patchedText: string): string {
  const format = FORMATS[path.posix.basename(file)];
  const base = format && parseTable(format, baseText);
  const patched = format && parseTable(format, patchedText);
  if (!format || !base || !patched) return patchedText;
  const changed = format
    .settings(base, patched)
    .filter((keys) => !isDeepStrictEqual(valueAt(base, keys), valueAt(patched, keys)));
  if (changed.length === 0) return patchedText;
  const restored = changed.reduce((table, keys) => withValue(table, keys, valueAt(base, keys)), patched);
  return format.stringify(restored) === format.stringify(base) ? baseText : format.stringify(restored);
}
