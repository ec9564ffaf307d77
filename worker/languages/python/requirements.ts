import { z } from 'zod';
import { shellQuote } from '../../../src/domain/text.ts';
import type { Project } from '../parts/project.ts';

const list = z.array(z.string()).catch([]);
const groupSchema = z.array(z.union([z.string(), z.object({ 'include-group': z.string() })]));

const pyprojectSchema = z.object({
  project: z
    .object({
      'requires-python': z.string().optional(),
      dependencies: list,
      'optional-dependencies': z.record(z.string(), list).catch({}),
    })
    .optional(),
  'build-system': z.object({ requires: list }).optional(),
  'dependency-groups': z.record(z.string(), groupSchema).catch({}),
  tool: z.record(z.string(), z.unknown()).catch({}),
});
export type Pyproject = z.infer<typeof pyprojectSchema>;

export function readPyproject(project: Project): Promise<Pyproject> {
  return project.parse('pyproject.toml', pyprojectSchema);
}

/** Those of the names that are meant for tests, or failing that, for development. */
export function forTests(names: readonly string[]): string[] {
  const tests = names.filter((name) => /(^|[^a-z])test(s|ing)?([^a-z]|$)/i.test(name));
  const [plainest] = tests.toSorted((a, b) => a.length - b.length);
  return plainest
    ? [plainest]
    : names.filter((name) => /(^|[^a-z])dev(elop(ment)?)?([^a-z]|$)/i.test(name)).slice(0, 1);
}

function expandGroup(groups: Pyproject['dependency-groups'], name: string, seen: Set<string>): string[] {
  if (seen.has(name)) return [];
  seen.add(name);
  return (groups[name] ?? []).flatMap((item) =>
    typeof item === 'string' ? item : expandGroup(groups, item['include-group'], seen),
  );
}

export function meaningfulLines(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.replace(/(^|\s)#.*/, '').trim())
    .filter(Boolean);
}

/** The extras of a project that describes itself in setup.py or setup.cfg. */
async function legacyExtras(project: Project): Promise<string[]> {
  const section = /^\[options\.extras_require\]([^[]*)/m.exec(await project.read('setup.cfg'))?.[1] ?? '';
  const argument = /extras_require(.*)/s.exec(await project.read('setup.py'))?.[1] ?? '';
  return [...section.matchAll(/^([\w-]+)\s*=/gm), ...argument.matchAll(/["']([\w-]+)["']\s*:/g)].map(
    ([, name = '']) => name,
  );
}

/** What tox's default environment installs, apart from lines that only tox can read. */
async function toxRequirements(project: Project): Promise<string[]> {
  const section = /^\[testenv\]\s*\n(.*?)(?=^\[|(?![\s\S]))/ms.exec(await project.read('tox.ini'))?.[1] ?? '';
  const deps = /^deps\s*=(.*(?:\n[ \t]+.*)*)/m.exec(section)?.[1] ?? '';
  return meaningfulLines(deps.replaceAll('{toxinidir}/', '')).filter((line) => !/[{}]|^[\w,!.-]+:\s/.test(line));
}

export interface TestRequirements {
  /** As arguments of `pip install`. */
  pipArguments: string[];
  /** The same with requirement files read, to judge whether there is anything to install. */
  lines: string[];
}

export async function testRequirements(project: Project, pyproject: Pyproject): Promise<TestRequirements> {
  const groups = pyproject['dependency-groups'];
  const extras = pyproject.project?.['optional-dependencies'] ?? {};
  const candidates = project.files.filter(
    (file) => /^((requirements|tests?)\/)?[^/]*\.txt$/.test(file) && file.includes('requirements'),
  );
  const files = forTests(candidates);
  const listed = [
    ...forTests(Object.keys(groups)).flatMap((name) => expandGroup(groups, name, new Set())),
    ...forTests(Object.keys(extras)).flatMap((name) => extras[name] ?? []),
    ...forTests(await legacyExtras(project)).map((name) => `-e .[${name}]`),
  ];
  const named = listed.length + files.length > 0 ? listed : await toxRequirements(project);
  const inFiles = (await Promise.all(files.map((file) => project.read(file)))).flatMap(meaningfulLines);
  return {
    pipArguments: [...named, ...files.map((file) => `-r ${file}`)].map((line) => {
      const [, option, rest = ''] = /^(?:(-[rec])\s*)?(.*)$/s.exec(line) ?? [];
      return option ? `${option} ${shellQuote(rest)}` : shellQuote(rest);
    }),
    lines: [...named, ...inFiles],
  };
}
