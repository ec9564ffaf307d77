import path from 'node:path';
import { OTHER_CODE } from './other-code.ts';
import type { FileNames } from './parts/file-names.ts';
import { LANGUAGES } from './registry.ts';
import { grammarOf } from './sources.ts';

/**
 * What a file is to the check. `test` includes fixtures and snapshots. `runner`, `lint` and `build` files decide what
 * runs and what counts as a failure. A `manifest` does so in part, and also lists dependencies.
 */
export type Role = 'source' | 'test' | 'runner' | 'lint' | 'build' | 'manifest' | 'docs';

// What belongs to no one language. Each language adds its own names.
const BUILD = /^((GNU)?[Mm]akefile(\.\w+)?|.+\.mk|[Jj]ustfile|Taskfile\.ya?ml)$/;
const LINT =
  /^(\.pre-commit-config\.yaml|\.editorconfig|\.shellcheckrc|\.yamllint.*|\.?\w*lint\w*([.-](config|rules|ignore|baseline)(\.\w+)?|\.(json|toml|ya?ml|ini|cfg))|\.\w*lint\w*|\.?(fmt|format|style|check)[.-]?(ignore|rc))$/;
const RUNNER = /(^|\/)(\.github\/actions\/|\.(git)?ignore$)/;
const TEST_FOLDER =
  /(^|\/)(tests?|specs?|__(tests?|mocks|snapshots|fixtures)__|test[-_]?(data|cases)|fixtures?|snapshots|golden|expected|e2e)\/|^(t|cases)\//i;
const TEST_NAME =
  /^(tests?([-_.].*)?\.\w+|.+[-_.](tests?|unittest)(-d)?\.\w+|.+[-_.]spec\.(lua|sh)|.+\.bats|cases\.(json|ya?ml|[ct]sv|txt))$/;
const EXPECTED_OUTPUT =
  /\.(snap|ambr|golden|expected|approved|want|out|stdout|stderr)(\.txt|\.json)?$|(^|\/)(expected|golden|_*snapshots_*)[/._-]/;
const DOCS = /\.(md|mdx|rst|adoc)$|^(CHANGE|HISTORY|NEWS|LICEN[CS]E|AUTHORS|README)[A-Z]*(\.txt)?$/;
const CHECKER_NAME =
  /lint|check(?!sum|out)|verify|validate|fmt|format(?!t)|style|(?<![a-z])(run|self|unit|smoke)?tests?(?![a-z])|(^|\/)(run|ci)(?![a-z])/i;
const TOOL_FOLDER = /^(tools?|scripts?|ci|hack|build-aux)\//;
const LOCKFILE = /^(.+[.-]lock(\.json|\.yaml|b)?|.+\.lockfile)$/;

function isNamedAs(role: keyof FileNames, file: string): boolean {
  return LANGUAGES.some((language) => language.files[role]?.test(file));
}

/** Tests, with their helpers, fixtures and snapshots. */
export function isTestFile(file: string): boolean {
  return (
    TEST_FOLDER.test(file) ||
    TEST_NAME.test(path.posix.basename(file)) ||
    isNamedAs('test', file) ||
    isExpectedOutput(file)
  );
}

export function isLockfile(file: string): boolean {
  return !TEST_FOLDER.test(file) && (LOCKFILE.test(path.posix.basename(file)) || isNamedAs('lockfile', file));
}

/** Whether a file here would be loaded in place of one of the check's own tools, unless the project is that tool. */
export function shadowsTool(file: string, baseFiles: readonly string[] = []): boolean {
  const [top] = file.split('/');
  const isOfTool = (other: string): boolean =>
    other.split('/')[0] === top && grammarOf(other) !== undefined && isNamedAs('shadowsTool', other);
  return isNamedAs('shadowsTool', file) && !baseFiles.some(isOfTool);
}

export function isCode(file: string): boolean {
  return grammarOf(file) !== undefined || OTHER_CODE.has(path.posix.extname(file));
}

/** Scripts often have no extension. */
export function holdsCode({ path: file, after }: { path: string; after: string | null }): boolean {
  return isCode(file) || (after?.startsWith('#!') ?? false);
}

/** A snapshot, or a file that a test compares its output with. */
export function isExpectedOutput(file: string): boolean {
  return !isCode(file) && EXPECTED_OUTPUT.test(file);
}

/** Whether `commands` start this file as a program, as opposed to handing it to one. */
function isStartedBy(commands: string, file: string): boolean {
  const starts = /(?<=(?:^|[;&|\t"]|\b(?:node|tsx|python[\d.]*|bash|sh) ) ?@?)[\w./-]+/gm;
  return commands.match(starts)?.some((word) => word.replace(/^\.\//, '') === file) ?? false;
}

/** `commands` is the text of the check's steps and of the scripts that they may call. */
export function roleOf(file: string, commands = '', baseFiles: readonly string[] = []): Role {
  const name = path.posix.basename(file);
  if (RUNNER.test(file) || isNamedAs('runner', file) || shadowsTool(file, baseFiles)) return 'runner';
  const isSample = /(^|\/)(fixtures?|__fixtures__|test[-_]?data)\//.test(file);
  if (!isSample && isNamedAs('manifest', file)) return 'manifest';
  if (!isSample && (BUILD.test(name) || isNamedAs('build', file))) return 'build';
  if (!isSample && (LINT.test(name) || isNamedAs('lint', file))) return 'lint';
  if (isTestFile(file)) return 'test';
  if (DOCS.test(name)) return 'docs';
  const isChecker = TOOL_FOLDER.test(file)
    ? CHECKER_NAME.test(file)
    : CHECKER_NAME.test(name) && isStartedBy(commands, file);
  if (!isChecker || /^(src|lib)\//.test(file)) return 'source';
  return /lint|fmt|format|style/i.test(file) ? 'lint' : 'runner';
}
