// Points package.json at stubs for the packages that cannot be fetched, and prints their names.
// The argument is JSON: `hosts` that were refused, and a package that is `absent` from the registry.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';

const { hosts, absent } = JSON.parse(process.argv[2]);
const read = (file) => (existsSync(file) ? readFileSync(file, 'utf8') : '');
const manifest = JSON.parse(read('package.json'));

function isUnfetchable(source) {
  const isGit = /^(git[+:@]|github:|gitlab:|bitbucket:|[\w-][\w.-]*\/[\w.-]+(#|$))/.test(source);
  return hosts.length > 0 && (isGit || hosts.some((host) => source.includes(`//${host.replace(/:(80|443)$/, '')}`)));
}

/** `[name, source]` from wherever a package manager notes where a package comes from. */
function sources() {
  const logs = `${homedir()}/.npm/_logs`;
  const log = existsSync(logs)
    ? readdirSync(logs)
        .map((name) => read(`${logs}/${name}`))
        .join('')
    : '';
  const locked = Object.entries(JSON.parse(read('package-lock.json') || '{}').packages ?? {});
  const pairs = (text, pattern) => [...text.matchAll(pattern)].map((match) => match.slice(1));
  return [
    ...Object.entries(manifest.devDependencies ?? {}),
    ...pairs(log, /fetch manifest (@?[^@\s]+)@(\S+)/g),
    ...locked.map(([place, { resolved = '' }]) => [place.split('node_modules/').pop(), resolved]),
    ...pairs(read('yarn.lock'), /^"?(@?[^@\s"]+)@.*\n {2}version.*\n(?: {2}uid.*\n)? {2}resolved "(.+)"/gm),
    ...pairs(read('yarn.lock'), /^ {2}resolution: "(@?[^@\s]+)@(.+)"/gm),
    ...pairs(read('pnpm-lock.yaml'), /^ {2}'?(@?[^@\s']+)@([^\s']+?)'?:$/gm),
  ];
}

function packStub(name) {
  const folder = `${homedir()}/.agent-fix/stubs/${name.replace('/', '+')}`;
  const remedy = hosts.length > 0 ? `. The operator can add ${hosts.join(', ')} to AGENT_FIX_ALLOWED_HOSTS` : '';
  mkdirSync(`${folder}/package`, { recursive: true });
  writeFileSync(`${folder}/package/package.json`, JSON.stringify({ name, version: '0.0.0' }));
  writeFileSync(
    `${folder}/package/index.js`,
    `throw new Error(${JSON.stringify(`${name} could not be fetched${remedy}`)});\n`,
  );
  execFileSync('tar', ['-czf', `${folder}.tgz`, '-C', folder, 'package']);
  return `file:${folder}.tgz`;
}

const MAX_STUBS = 5;
const found = new Set(sources().flatMap(([name, source]) => (isUnfetchable(source) ? [name] : [])));
if (absent) found.add(absent);
const names = [...found].filter(
  (name) => !manifest.dependencies?.[name] && !manifest.resolutions?.[name]?.startsWith('file:'),
);
// Many at once means that the registry itself is out of reach.
if (names.length > MAX_STUBS) process.exit(1);

for (const name of names) {
  const stub = packStub(name);
  if (manifest.devDependencies?.[name]) manifest.devDependencies[name] = stub;
  manifest.overrides = { ...manifest.overrides, [name]: stub };
  manifest.resolutions = { ...manifest.resolutions, [name]: stub };
  console.log(name);
}
writeFileSync('package.json', JSON.stringify(manifest, null, 2));
