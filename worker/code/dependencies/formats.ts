import { XMLParser } from 'fast-xml-parser';
import * as toml from 'smol-toml';
import { parse as parseYaml } from 'yaml';

export type Ecosystem = 'npm' | 'pypi' | 'go' | 'cargo' | 'maven';

/** A package's name, and its version or range as the file spells it. */
export type Requirement = [name: string, version: string];

/** A kind of file that names packages. `read` may throw on a file that does not parse. */
export interface Format {
  file: RegExp;
  ecosystem: Ecosystem;
  /** It lists what is installed, wanted directly or not. */
  lockfile?: true;
  read(text: string): Requirement[];
}

const ANY_VERSION = '*';
const PEP_508 =
  /^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*\(?((?:[<>=!~]=?=?\s*[\w.*+!-]+\s*,?\s*)*)\)?\s*(?:[;#\\]|--|$)/;

function fields(value: unknown): [string, unknown][] {
  return typeof value === 'object' && value !== null ? Object.entries(value) : [];
}

function field(value: unknown, key: string): unknown {
  return fields(value).find(([name]) => name === key)?.[1];
}

/** Every value, at any depth, whose key matches. */
function collect(value: unknown, key: RegExp): unknown[] {
  return fields(value).flatMap(([name, inner]) => (key.test(name) ? [inner] : collect(inner, key)));
}

function stringsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : fields(value).flatMap(([, inner]) => stringsIn(inner));
}

/** `name = "1"` or `name = { version = "1" }`. */
function versionTable(table: unknown): Requirement[] {
  return fields(table).flatMap(([name, value]): Requirement[] => {
    const version = typeof value === 'string' ? value : field(value, 'version');
    return typeof version === 'string' ? [[name, version]] : [];
  });
}

function matches(text: string, pattern: RegExp): Requirement[] {
  return [...text.matchAll(pattern)].map(([, name = '', version = '']) => [name, version]);
}

function pep508(lines: readonly string[]): Requirement[] {
  return lines.flatMap((line): Requirement[] => {
    const [, name, range = ''] = PEP_508.exec(line) ?? [];
    return name ? [[name, range.replace(/\s/g, '').replace(/^==(?=[^,]+$)/, '') || ANY_VERSION]] : [];
  });
}

function npmLock(text: string): Requirement[] {
  const lock: unknown = JSON.parse(text);
  const installed = versionTable(field(lock, 'packages')).filter(([folder]) => folder.includes('node_modules/'));
  if (installed.length === 0) return versionTable(field(lock, 'dependencies'));
  return installed.map(([folder, version]) => [folder.replace(/^.*node_modules\//, ''), version]);
}

function pnpmLock(text: string): Requirement[] {
  const keys = fields(field(parseYaml(text), 'packages')).map(([key]) => key);
  return matches(keys.join('\n'), /^\/?((?:@[^/\n]+\/)?[^/@\n]+)[@/](\d[^(_\n]*)/gm);
}

function pyproject(text: string): Requirement[] {
  const project = toml.parse(text);
  const poetry = collect(field(project.tool, 'poetry'), /dependencies$/).flatMap(versionTable);
  const lists = collect(
    [
      project.project,
      project['dependency-groups'] && { dependencies: project['dependency-groups'] },
      field(project.tool, 'uv'),
    ],
    /dependencies$/,
  );
  return [...pep508(stringsIn(lists)), ...poetry.filter(([name]) => name !== 'python')];
}

function tomlLock(text: string): Requirement[] {
  return fields(toml.parse(text).package).flatMap(([, entry]) =>
    versionTable({ [String(field(entry, 'name'))]: entry }),
  );
}

function pom(text: string): Requirement[] {
  const project = field(new XMLParser({ parseTagValue: false, processEntities: false }).parse(text), 'project');
  const property = (whole: string, name: string): string => String(field(field(project, 'properties'), name) ?? whole);
  const plugins = collect(project, /^plugin$/).flat();
  return [...collect(project, /^(dependency|parent)$/).flat(), ...plugins].flatMap((entry): Requirement[] => {
    const [group = 'org.apache.maven.plugins', artifact, version] = ['groupId', 'artifactId', 'version'].map((key) =>
      field(entry, key),
    );
    return typeof version === 'string' ? [[`${group}:${artifact}`, version.replace(/\$\{([^}]+)\}/g, property)]] : [];
  });
}

function gradleCatalog(text: string): Requirement[] {
  const { versions, libraries } = toml.parse(text);
  return fields(libraries).flatMap(([, library]) => {
    if (typeof library === 'string') return matches(library, /^([^:]+:[^:]+):(.+)$/g);
    const name = field(library, 'module') ?? `${field(library, 'group')}:${field(library, 'name')}`;
    const version = field(library, 'version');
    return versionTable({ [String(name)]: field(versions, String(field(version, 'ref'))) ?? version });
  });
}

export const FORMATS: readonly Format[] = [
  {
    file: /(^|\/)package\.json$/,
    ecosystem: 'npm',
    read: (text) =>
      collect(JSON.parse(text), /^((dev|optional)D|d)ependencies$|^(overrides|resolutions)$/).flatMap(versionTable),
  },
  { file: /(^|\/)(package-lock|npm-shrinkwrap)\.json$/, ecosystem: 'npm', lockfile: true, read: npmLock },
  { file: /(^|\/)pnpm-lock\.yaml$/, ecosystem: 'npm', lockfile: true, read: pnpmLock },
  {
    file: /(^|\/)yarn\.lock$/,
    ecosystem: 'npm',
    lockfile: true,
    read: (text) => matches(text, /^"?(@?[^@\s"]+)@.*:\r?\n {2}version:? "?([^"\s]+)/gm),
  },
  {
    file: /(requirements|constraints)([^/]*|\/[^/]+)\.(txt|in)$/,
    ecosystem: 'pypi',
    read: (text) => pep508(text.split(/\r?\n/)),
  },
  { file: /(^|\/)pyproject\.toml$/, ecosystem: 'pypi', read: pyproject },
  {
    file: /(^|\/)setup\.(py|cfg)$/,
    ecosystem: 'pypi',
    read: (text) => pep508(text.match(/[A-Za-z][\w.-]*(\[[\w,-]*\])? ?([<>=!~]=|[<>]) ?\d[\w.*,<>=!~ ]*/g) ?? []),
  },
  { file: /(^|\/)(poetry|uv|pdm)\.lock$/, ecosystem: 'pypi', lockfile: true, read: tomlLock },
  {
    file: /(^|\/)go\.mod$/,
    ecosystem: 'go',
    read: (text) =>
      matches(text.replace(/^(exclude|replace|retract) (\([^)]*\)|.*)/gm, ''), /^(?:require)?[ \t]+(\S+) (v\d\S*)/gm),
  },
  {
    file: /(^|\/)Cargo\.toml$/,
    ecosystem: 'cargo',
    read: (text) => collect(toml.parse(text), /dependencies$/).flatMap(versionTable),
  },
  { file: /(^|\/)Cargo\.lock$/, ecosystem: 'cargo', lockfile: true, read: tomlLock },
  { file: /(^|\/)pom\.xml$/, ecosystem: 'maven', read: pom },
  { file: /\.versions\.toml$/, ecosystem: 'maven', read: gradleCatalog },
  {
    file: /(^|\/)build\.gradle(\.kts)?$/,
    ecosystem: 'maven',
    read: (text) => matches(text, /["']([\w.-]+:[\w.-]+):(\d[\w.+-]*)["']/g),
  },
];
