import path from 'node:path';
import type { Ecosystem, Recipe } from './parts/ecosystem.ts';
import type { Project } from './parts/project.ts';
import { ECOSYSTEMS } from './registry.ts';

export interface FoundProject {
  ecosystem: Ecosystem;
  folder: string;
  recipe: Recipe;
}

const NOT_THE_PRODUCT =
  /(^|\/)(\.[^/]+|docs?|examples?|samples?|fixtures?|testdata|tests?|vendor|third.party|node_modules|bench\w*)\//;
const MAX_PROJECTS = 8;

function upwardFrom(folder: string): string[] {
  return folder === '.' ? ['.'] : [folder, ...upwardFrom(path.posix.dirname(folder))];
}

/** The folders that a command changes to or points a tool at. */
function foldersNamedIn(command: string, cwd: string): string[] {
  const option =
    /(?:\b(?:cd|pushd)|\s(?:-C|--prefix|--cwd|--dir|--directory|--project|--manifest-path))[ =]+["']?([\w@./-]+)/g;
  return [...command.matchAll(option)]
    .map(([, folder = '']) => path.posix.join(cwd, folder, '.').replace(/\/$/, ''))
    .filter((folder) => !folder.startsWith('..'));
}

/** The outermost projects below the root, for a repository that has none at its top. */
function foldersBelow(root: Project, ecosystem: Ecosystem): string[] {
  const marked = root.files.filter((file) => ecosystem.markers.test(file) && !NOT_THE_PRODUCT.test(file));
  const folders = new Set(marked.map(path.posix.dirname));
  const outermost = [...folders].filter(
    (folder) =>
      !upwardFrom(folder)
        .slice(1)
        .some((above) => folders.has(above)),
  );
  return outermost.slice(0, MAX_PROJECTS);
}

async function firstProject(
  root: Project,
  ecosystem: Ecosystem,
  folders: string[],
  command?: string,
): Promise<FoundProject[]> {
  for (const folder of folders) {
    const recipe = await ecosystem.detect(root.at(folder), command);
    if (recipe) return [{ ecosystem, folder, recipe }];
  }
  return [];
}

/** The projects that a command in `cwd` needs, or without a command, those that `cwd` belongs to. */
export async function discoverProjects(root: Project, cwd: string, command?: string): Promise<FoundProject[]> {
  const called = ECOSYSTEMS.filter((ecosystem) => ecosystem.programs.test(command ?? ''));
  const starts = [...foldersNamedIn(command ?? '', cwd), cwd];
  const search = async (ecosystems: readonly Ecosystem[], pathsOf: (ecosystem: Ecosystem) => string[][]) => {
    const found = ecosystems.flatMap((ecosystem) =>
      pathsOf(ecosystem).map((folders) => firstProject(root, ecosystem, folders, command)),
    );
    const projects = (await Promise.all(found)).flat();
    return [...new Map(projects.map((one) => [`${one.ecosystem.name} ${one.folder}`, one])).values()];
  };
  const around = (): string[][] => starts.map(upwardFrom);
  const below = (ecosystem: Ecosystem): string[][] => foldersBelow(root, ecosystem).map((folder) => [folder]);
  for (const ecosystems of [called, ECOSYSTEMS]) {
    for (const pathsOf of [around, below]) {
      const projects = await search(ecosystems, pathsOf);
      if (projects.length > 0) return projects;
    }
  }
  return [];
}
