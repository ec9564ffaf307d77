import path from 'node:path';
import { shellQuote } from '../../../src/domain/text.ts';
import { calls, type Ecosystem, programPattern, type Recipe, type Setup, scriptOf } from '../parts/ecosystem.ts';
import type { Project } from '../parts/project.ts';

const MAKEFILES = ['GNUmakefile', 'Makefile', 'makefile'];
const JOBS = '"$(nproc)"';

/** A program that the command starts by its path and that only a build can make. */
function builtProgram(project: Project, command: string): string | undefined {
  const first = /^\s*(?:\w+=\S*\s+)*([\w.-]+\/[\w./-]+)/.exec(command)?.[1];
  return first && !project.has(first) ? path.posix.normalize(first) : undefined;
}

/** The folder in which the command expects a build, or null when it needs none or makes its own. */
function cmakeFolder(project: Project, command: string): string | null {
  if (/\bcmake (?!--build)/.test(command)) return null;
  const named = /(?:--test-dir|--build|\bcd|\bmake -C)[ =]+([\w./-]+)/.exec(command)?.[1];
  if (named && /\b(ctest|c?make)\b/.test(command)) return path.posix.join(project.folder === named ? '.' : named, '.');
  if (/\bctest\b/.test(command)) return '.';
  const program = builtProgram(project, command);
  return program ? (/^[^/]+(?=\/)/.exec(program)?.[0] ?? '.') : null;
}

function cmakeRecipe(project: Project, command?: string): Recipe {
  const usual = project.files.some((file) => file.startsWith('build/')) ? 'cmake-build-debug' : 'build';
  const folder = command ? cmakeFolder(project, command) : usual;
  const build =
    folder === null
      ? []
      : [
          `cmake -S . -B ${shellQuote(folder)} -DCMAKE_BUILD_TYPE=Debug`,
          `cmake --build ${shellQuote(folder)} --parallel ${JOBS}`,
        ];
  return { toolchains: {}, install: [], build, test: `ctest --test-dir ${usual} --output-on-failure` };
}

async function makeRecipe(project: Project, command?: string): Promise<Recipe | null> {
  const makefile = MAKEFILES.find((file) => project.has(file));
  const configures = !makefile && (project.has('configure') || project.has('configure.ac'));
  if (!makefile && !configures) return null;
  const target = makefile ? /^(test|check|tests)\s*:/m.exec(await project.read(makefile))?.[1] : 'check';
  const configure = `${project.has('configure') ? '' : 'autoreconf --install && '}./configure`;
  return {
    toolchains: {},
    install: configures && !command?.includes('configure') ? [configure] : [],
    build: command && builtProgram(project, command) && !/\bmake\b/.test(command) ? [`make --jobs ${JOBS}`] : [],
    test: target ? `make ${target}` : null,
  };
}

async function detect(project: Project, command?: string): Promise<Recipe | null> {
  if (!project.files.some((file) => /\.(c|cc|cpp|cxx)$/.test(file))) return null;
  const isCmakeRoot = /^\s*project\s*\(/im.test(await project.read('CMakeLists.txt'));
  const prefersMake = /^\s*make\b(?! -C)/.test(command ?? '') && MAKEFILES.some((file) => project.has(file));
  return isCmakeRoot && !prefersMake ? cmakeRecipe(project, command) : makeRecipe(project, command);
}

async function provide(setup: Setup): Promise<void> {
  if (!calls(setup.plan, 'cmake') || /CMAKE_BUILD_TYPE|--preset/.test(scriptOf(setup.plan))) return;
  setup.setEnv('CMAKE_BUILD_TYPE', 'Debug');
  setup.differ('CMake was given no build type, and builds with debug information.');
}

export const ecosystem: Ecosystem = {
  name: 'c',
  manifests: /(^|\/)(configure(\.ac)?|Makefile\.(am|in))$/,
  markers: /(^|\/)(CMakeLists\.txt|Makefile|configure\.ac)$/,
  programs: programPattern('cmake', 'ctest', 'gcc', 'g\\+\\+', 'clang', 'cc'),
  provided: /cmake|CMAKE_BUILD_TYPE|--preset/,
  detect,
  provide,
};
