import path from 'node:path';
import { isLockfile } from '../../languages/file-roles.ts';

/** Caches and build products that are never source, as gitignore patterns. */
const PRODUCTS = `
  __pycache__/ *.py[co] *.egg-info/ .eggs/ .pytest_cache/ .mypy_cache/ .ruff_cache/ .hypothesis/ .tox/ .nox/ .venv/
  .coverage .coverage.* htmlcov/ node_modules/ .nyc_output/ .eslintcache *.tsbuildinfo .turbo/ .next/ .pnpm-store/
  **/.yarn/install-state.gz .gradle/ *.class *.o *.a *.so *.lo *.dSYM/ *.gcda *.gcno *.gcov *.profraw CMakeFiles/
  CMakeCache.txt cmake-build-*/ /coverage.xml /coverage.out /lcov.info
`;

/** Names that mean build output beside a manifest, and may be source anywhere else. */
const OUTPUT_FOLDERS = ['build', 'coverage', 'dist', 'target', 'venv'];
const PROJECT_FILE = /(^|\/)(package\.json|pyproject\.toml|setup\.py|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?)$/;

const LEFTOVER = /(\.(orig|rej|bak|sw[op])|~|(^|\/)(nohup\.out|\.DS_Store|(npm-debug|yarn-error|hs_err_pid\d+)\.log))$/;
/** ELF, which includes core dumps; Mach-O; Java classes; static libraries. */
const COMPILED = /^(7f454c46|c[ef]faedfe|cafebabe|213c6172)$/;

/** Installed dependencies and their records, and caches that go by content. */
const KEPT =
  /(^|\/)(node_modules|vendor|\.venv|venv|\.tox|\.nox|\.eggs|\.yarn|\.pnp\.\w+(\.\w+)?|\.pnpm-store|\.husky|\.gradle|\.bundle|__pycache__|[^/]+\.egg-info)(\/|$)/;

/** Whether CI, too, could keep this untracked path from one commit to the next. */
export function isKeptBetweenTrees(file: string): boolean {
  return KEPT.test(file) || isLockfile(file);
}

/** A gitignore pattern for exactly this path. */
export function patternFor(file: string): string {
  return `/${file.replace(/[\\*?[ ]/g, '\\$&').replaceAll('\n', '?')}`;
}

/** What to ignore in a project with these tracked files, whether or not it has a .gitignore. */
export function ignorePatterns(files: readonly string[]): string[] {
  const projects = new Set(['.', ...files.filter((file) => PROJECT_FILE.test(file)).map(path.posix.dirname)]);
  const holdSource = new Set<string>();
  for (const file of files) {
    for (let end = file.indexOf('/'); end !== -1; end = file.indexOf('/', end + 1)) holdSource.add(file.slice(0, end));
  }
  const outputs = [...projects]
    .flatMap((project) => OUTPUT_FOLDERS.map((name) => path.posix.join(project, name)))
    .filter((folder) => !holdSource.has(folder));
  return [...PRODUCTS.trim().split(/\s+/), ...outputs.map((folder) => `${patternFor(folder)}/`)];
}

/** Whether a new file is a tool's leftover or a compiled program. */
export function isJunk(file: string, content: Buffer): boolean {
  return LEFTOVER.test(file) || COMPILED.test(content.toString('hex', 0, 4));
}
