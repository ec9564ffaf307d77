// Prints the installed npm and Python packages as JSON. It reads folders and starts none of the project's tools.
const fs = require('node:fs');
const path = require('node:path');

const DEEPEST = 7;
/** Downloads, which hold versions that are not installed. */
const CACHES = new Set(['.git', '.cache', '.npm', '.cargo', '.rustup', '.m2', '.gradle', 'go', 'target']);
/** @type {Map<string, { name: string, version: string }>} */
const found = new Map();

/** @param {string} folder @returns {string[]} */
function foldersIn(folder) {
  try {
    const entries = fs.readdirSync(folder, { withFileTypes: true });
    return entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);
  } catch {
    return [];
  }
}

/** @param {unknown} name @param {unknown} version */
function note(name, version) {
  if (typeof name === 'string' && typeof version === 'string') found.set(`${name} ${version}`, { name, version });
}

/** @param {string} folder A `node_modules`, or a scope or pnpm's store in one. */
function readNodeModules(folder) {
  for (const name of foldersIn(folder)) {
    const inner = path.join(folder, name);
    if (name.startsWith('@') || name === '.pnpm') readNodeModules(inner);
    try {
      const manifest = JSON.parse(fs.readFileSync(path.join(inner, 'package.json'), 'utf8'));
      note(manifest.name, manifest.version);
    } catch {
      // Not every folder is a package.
    }
    readNodeModules(path.join(inner, 'node_modules'));
  }
}

/** @param {string} folder */
function readSitePackages(folder) {
  for (const entry of foldersIn(folder)) {
    const [, name, version] = /^([^-]+)-([^-]+)\.dist-info$/.exec(entry) ?? [];
    const isFromFolder = fs.existsSync(path.join(folder, entry, 'direct_url.json'));
    if (!isFromFolder) note(name?.toLowerCase().replaceAll('_', '-'), version);
  }
}

/** @param {string} folder @param {number} depth */
function walk(folder, depth) {
  for (const name of foldersIn(folder)) {
    const inner = path.join(folder, name);
    if (name === 'node_modules') readNodeModules(inner);
    else if (name === 'site-packages') readSitePackages(inner);
    else if (depth > 1 && !CACHES.has(name)) walk(inner, depth - 1);
  }
}

for (const root of [process.cwd(), process.env.HOME ?? '.']) walk(root, DEEPEST);
for (const bin of (process.env.PATH ?? '').split(':')) {
  const lib = path.join(bin, '../lib');
  for (const name of foldersIn(lib))
    if (name.startsWith('python')) readSitePackages(path.join(lib, name, 'site-packages'));
}
process.stdout.write(JSON.stringify([...found.values()]));
