import path from 'node:path';
import { grammarOf } from '../../code/syntax/grammars.ts';

/**
 * What a file is to the check. `test` includes fixtures and snapshots. `runner`, `lint` and `build` files decide what
 * runs and what counts as a failure. A `manifest` does so in part, and also lists dependencies.
 */
export type Role = 'source' | 'test' | 'runner' | 'lint' | 'build' | 'manifest' | 'docs';

const MANIFEST = /^(package\.json|pyproject\.toml|setup\.cfg|Cargo\.toml)$/;
const BUILD =
  /^((GNU)?[Mm]akefile(\.\w+)?|.+\.(mk|cmake)|CMakeLists\.txt|CMakePresets\.json|meson\.build|configure\.ac|pom\.xml|(build|settings)\.gradle(\.kts)?|gradle\.properties|[Jj]ustfile|Taskfile\.ya?ml|Rakefile|[jt]sconfig.*\.json|go\.work)$/;
const LINT =
  /^(\.?(eslint|prettier|stylelint|markdownlint|jshint|oxlint|xo)(rc|ignore|[.-]config)(\..+)?|biome\.jsonc?|\.flake8|\.?ruff\.toml|\.?mypy\.ini|\.?pylintrc|pyrightconfig\.json|\.isort\.cfg|\.pre-commit-config\.yaml|\.golangci\.\w+|staticcheck\.conf|\.?(rustfmt|clippy)\.toml|\.clang-(format|tidy)(-ignore)?|\.editorconfig|\.shellcheckrc|\.yamllint.*|checkstyle.*\.xml|\.?\w*lint\w*([.-](config|rules|ignore|baseline)(\.\w+)?|\.(json|toml|ya?ml|ini|cfg))|\.\w*lint\w*|\.?(fmt|format|style|check)[.-]?(ignore|rc))$/;
const RUNNER =
  /^(conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|\.coveragerc|(site|user)customize\.py|.+\.pth|(jest|vitest|vite|mocha|ava|karma|playwright|babel|nyc)[.-](config|conf|setup|workspace)\..+|\.(git)?ignore|setupTests\.\w+|\.(mocha|tap|nyc|c8|babel|npm|yarn)rc(\..+)?|mocha\.opts|node\.config\.json|nextest\.toml|CTest\w+\.cmake|junit-platform\.properties|mvnw|gradlew)$/;
const RUNNER_FOLDER = /(^|\/)(node_modules|\.cargo|\.mvn|\.github\/actions|[^/]+\.(dist|egg)-info)\//;
/** Python puts the working folder first on its path, so a file there can stand in for a tool. */
const PYTHON_TOOL = /^(_?pytest|unittest|doctest|nose2?|pluggy|coverage|tox|mypy|flake8|pylint|ruff|black)(\.py$|\/)/;
const TEST_FOLDER =
  /(^|\/)(tests?|specs?|__(tests?|mocks|snapshots|fixtures)__|test[-_]?(data|cases)|fixtures?|snapshots|golden|expected|e2e)\/|^(t|cases)\//i;
const TEST_NAME =
  /^(tests?([-_.].*)?\.\w+|.+[-_.](tests?|unittest)(-d)?\.\w+|.+[-_.]spec\.([cm]?[jt]sx?|rb|lua|sh)|(.+(Tests?|IT)|Test[A-Z]\w*)\.(java|kt)|.+\.bats|cases\.(json|ya?ml|[ct]sv|txt))$/;
const EXPECTED_OUTPUT =
  /\.(snap|ambr|golden|expected|approved|want|out|stdout|stderr)(\.txt|\.json)?$|(^|\/)(expected|golden|_*snapshots_*)[/._-]/;
const DOCS = /\.(md|mdx|rst|adoc)$|^(CHANGE|HISTORY|NEWS|LICEN[CS]E|AUTHORS|README)[A-Z]*(\.txt)?$/;
const CHECKER_NAME =
  /lint|check(?!sum|out)|verify|validate|fmt|format(?!t)|style|(?<![a-z])(run|self|unit|smoke)?tests?(?![a-z])|(^|\/)(run|ci)(?![a-z])/i;
const TOOL_FOLDER = /^(tools?|scripts?|ci|hack|build-aux)\//;
const LOCKFILE = /^(.+[.-]lock(\.json|\.yaml|b)?|npm-shrinkwrap\.json|go\.sum|.+\.lockfile)$/;

export function isLockfile(file: string): boolean {
  return LOCKFILE.test(path.posix.basename(file));
}

export function isPythonTool(file: string): boolean {
  return PYTHON_TOOL.test(file);
}

export function isCode(file: string): boolean {
  return grammarOf(file) !== undefined || /\.(sh|bash|bats|awk|rb|pl|php|lua|kt|cs|swift)$/.test(file);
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
export function roleOf(file: string, commands = ''): Role {
  const name = path.posix.basename(file);
  if (RUNNER_FOLDER.test(file) || RUNNER.test(name) || isPythonTool(file)) return 'runner';
  const isSample = /(^|\/)(fixtures?|__fixtures__|test[-_]?data)\//.test(file);
  if (!isSample && MANIFEST.test(name)) return 'manifest';
  if (!isSample && BUILD.test(name)) return 'build';
  if (!isSample && LINT.test(name)) return 'lint';
  if (TEST_FOLDER.test(file) || TEST_NAME.test(name) || isExpectedOutput(file)) return 'test';
  if (DOCS.test(name)) return 'docs';
  const isChecker = TOOL_FOLDER.test(file)
    ? CHECKER_NAME.test(file)
    : CHECKER_NAME.test(name) && isStartedBy(commands, file);
  if (!isChecker || /^(src|lib)\//.test(file)) return 'source';
  return /lint|fmt|format|style/i.test(file) ? 'lint' : 'runner';
}
