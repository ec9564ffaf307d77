import path from 'node:path';
import type { ActionCall } from './action.ts';

const TOOL_NAMES: Record<string, string> = { node: 'node(?:js)?', go: 'go(?:lang)?' };

/** Where each kind of file keeps a tool's version, the preferred place first. */
function patternsFor(tool: string, file: string): RegExp[] {
  const name = TOOL_NAMES[tool] ?? tool;
  if (file === 'package.json') {
    return [
      new RegExp(`"volta"\\s*:\\s*\\{[^}]*"${tool}"\\s*:\\s*"([^"]+)"`),
      new RegExp(`"packageManager"\\s*:\\s*"${tool}@([^"+]+)`),
      new RegExp(`"name"\\s*:\\s*"${tool}"\\s*,\\s*"version"\\s*:\\s*"([^"]+)"`),
      new RegExp(`"engines"\\s*:\\s*\\{[^}]*"${tool}"\\s*:\\s*"([^"]+)"`),
    ];
  }
  if (/^go\.(mod|work)$/.test(file)) return [/^toolchain\s+go(\S+)/m, /^go\s+(\S+)/m];
  if (file.startsWith('rust-toolchain')) return [/^\s*channel\s*=\s*["']([^"']+)/m, /^([\w.-]+)\s*$/m];
  if (file === '.tool-versions') return [new RegExp(`^${name}\\s+(?:[a-z]+-(?=\\d)|v)?(\\S+)`, 'm')];
  if (file === '.sdkmanrc') return [/^java=([\d.]+)/m];
  if (/\.toml$|^Pipfile$/.test(file))
    return [new RegExp(`^(?:requires-)?${name}(?:_version)?\\s*=\\s*["']([^"']+)`, 'm')];
  return [/^[ \t]*(?:v(?=\d))?([^\s#]+)/m];
}

/** The version of `tool` in the first of `files` that gives one. */
export async function versionIn(
  call: ActionCall,
  tool: string,
  files: (string | undefined)[],
): Promise<string | undefined> {
  for (const file of files) {
    const text = file && (await call.readFile(file));
    if (!file || !text) continue;
    for (const pattern of patternsFor(tool, path.posix.basename(file))) {
      const version = pattern.exec(text)?.[1];
      if (version) return version;
    }
  }
  return undefined;
}
