import path from 'node:path';
import type { Project } from '../parts/project.ts';
import { type PackageJson, readPackage } from './manifest.ts';

const NOT_A_TEST =
  /^(npx\s+)?(eslint|xo|standard|semistandard|prettier|biome|oxlint|jshint|tslint|stylelint|tsd|flow|aud|publint|attw|evalmd|tsc\s.*--noEmit)\b|\baudit\b/;
const NOT_A_TEST_NAME = /lint|format|prettier|audit|typecheck|check:|flow|readme/;
const SCRIPT_CALL = /^(?:npm|pnpm|yarn)\s+(?:run(?:-script)?\s+)?(?:-\S+\s+)*([\w:.-]+)$/;
const TEST_FILES = ['**/test*/**', '**/__tests__/**', '**/*.test.*', '**/*.spec.*', 'test.*'];

function isLinter(command: string): boolean {
  return NOT_A_TEST.test(command) || NOT_A_TEST_NAME.test(SCRIPT_CALL.exec(command)?.[1] ?? '');
}

/** The test script, less the linters and audits chained to it, which would keep the tests from running. */
export function testCommand({ scripts }: PackageJson, program: string): string | null {
  if (!scripts.test || scripts.test.includes('no test specified')) return null;
  const chain = [scripts.pretest, scripts.test, scripts.posttest].flatMap((script) => script?.split(/\s+&&\s+/) ?? []);
  const kept = chain.filter((command) => !isLinter(command));
  return kept.length === chain.length || kept.length === 0
    ? `${program}${program === 'bun' ? ' run' : ''} test`
    : kept.join(' && ');
}

/** The top folder of the package's entry point, when a build has to make it. */
function builtFolder(project: Project, manifest: PackageJson, folder = '.'): string | undefined {
  const entry = manifest.main || /"(\.\/[^"*]+\.[cm]?js)"/.exec(JSON.stringify(manifest.exports ?? ''))?.[1];
  const [top, ...rest] = path.posix.normalize(entry ?? '').split('/');
  const prefix = `${path.posix.join(folder, top ?? '')}/`;
  return rest.length > 0 && !project.files.some((file) => file.startsWith(prefix)) ? top : undefined;
}

export function preparesBuild({ scripts }: PackageJson): boolean {
  return /\b(build|compile|tsc|tsup|tshy|babel|rollup|esbuild)\b/.test(scripts.prepare ?? '');
}

/** Whether the tests load built files, which then have to be built again after every patch. */
export async function testsNeedBuild(project: Project, manifest: PackageJson, command = ''): Promise<boolean> {
  const { build, pretest = '', test = '' } = manifest.scripts;
  const viaScript = command === '' || /\b(npm|pnpm|yarn) (run )?t(est)?\b/.test(command);
  if (!(build || preparesBuild(manifest))) return false;
  if (/\b(build|tsc)\b(?![/.])/.test(viaScript ? `${command} ${pretest} ${test}` : command)) return false;
  if (manifest.workspaces || project.has('pnpm-workspace.yaml')) {
    const members = project.files.filter((file) => /^[^/]+\/[^/]+\/package\.json$/.test(file));
    for (const file of members) {
      if (builtFolder(project, await readPackage(project, file), path.posix.dirname(file))) return true;
    }
  }
  const output =
    builtFolder(project, manifest) ?? (project.files.some((file) => file.startsWith('dist/')) ? undefined : 'dist');
  if (!output || !/^[\w.-]+$/.test(output)) return false;
  if (`${command} ${viaScript ? test : ''}`.includes(`${output}/`)) return true;
  const whole = builtFolder(project, manifest)
    ? `|\\.\\./?["']${/^[\w@/.-]+$/.test(manifest.name) ? `|${manifest.name}["']` : ''}`
    : '';
  return project.contains(`(from |require\\(|import\\()["']((\\.\\.?/)+${output}["'/]${whole})`, TEST_FILES);
}
