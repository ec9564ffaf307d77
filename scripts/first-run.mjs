// Does whatever set-up is missing, then runs a command. It uses only Node's own modules, as it runs on a bare clone.
// usage: node scripts/first-run.mjs run|test [agent-fix|PROGRAM ARGUMENTS…]
// packages.json maps each Debian or conda-forge package to the programs of which any one shows that it is installed.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = path.dirname(path.dirname(fileURLToPath(import.meta.url)));
const TOOLS = path.join(ROOT, '.build/tools');
const PACKAGES = JSON.parse(readFileSync(path.join(ROOT, 'scripts/packages.json'), 'utf8'));
const SOURCES = ['src', 'sandbox', 'worker', 'cli', 'demo', 'bench'];

const [purpose, program, ...args] = process.argv.slice(2);
const searchPath = [path.join(ROOT, 'node_modules/.bin'), process.env.PATH, path.join(TOOLS, 'bin')];
const env = { ...process.env, PATH: searchPath.join(path.delimiter) };

function onPath(name) {
  return env.PATH.split(path.delimiter).some((folder) => existsSync(path.join(folder, name)));
}

function succeeds([command, ...rest], stdio = ['ignore', 2, 2]) {
  return (
    spawnSync(command, rest, { cwd: ROOT, stdio, env: { ...env, DEBIAN_FRONTEND: 'noninteractive' } }).status === 0
  );
}

function mustRun(command) {
  console.error(`Setting up: ${command.join(' ')}`);
  if (!succeeds(command)) process.exit(2);
}

function modifiedAt(file) {
  return statSync(path.join(ROOT, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function missing(lists) {
  const wanted = Object.entries({ ...lists.run, ...lists[purpose] });
  return wanted.filter(([, programs]) => !programs.some(onPath)).map(([name]) => name);
}

function isInstalled(debianPackage) {
  const query = spawnSync('dpkg-query', ['-W', '-f=${db:Status-Status}', debianPackage], { encoding: 'utf8' });
  return query.stdout === 'installed';
}

function installSystemPackages() {
  const names = missing(PACKAGES).filter((name) => !isInstalled(name));
  if (names.length === 0) return;
  if (!onPath('apt-get')) return console.error(`Install these if you lack them (Debian's names): ${names.join(' ')}`);
  const asRoot = process.getuid() === 0 ? [] : ['sudo', '-n', '--preserve-env=DEBIAN_FRONTEND'];
  const aptGet = [...asRoot, 'apt-get', '-qq', '-o', 'DPkg::Lock::Timeout=300'];
  if (succeeds([...asRoot, 'true'], 'ignore')) {
    console.error(`Setting up: ${names.join(' ')}`);
    succeeds([...aptGet, 'update']);
    if (succeeds([...aptGet, 'install', '-y', '--no-install-recommends', ...names])) return;
  }
  console.error(`Some system packages are missing. Run: sudo apt-get install ${names.join(' ')}`);
}

function installCondaPackages() {
  const names = missing(PACKAGES.condaForge);
  if (names.length === 0 || !onPath('micromamba')) return;
  console.error(`Setting up: ${names.join(' ')}`);
  const verb = existsSync(path.join(TOOLS, 'conda-meta')) ? 'install' : 'create';
  succeeds(['micromamba', verb, '-qy', '-p', TOOLS, '--override-channels', '-c', 'conda-forge', ...names]);
}

function installDependencies() {
  if (modifiedAt('node_modules/.package-lock.json') + 2000 >= modifiedAt('package-lock.json')) return;
  mustRun(['npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
}

function build() {
  const builtAt = modifiedAt('dist/.built');
  const isNewer = (folder) =>
    readdirSync(path.join(ROOT, folder), { recursive: true }).some((name) => modifiedAt(`${folder}/${name}`) > builtAt);
  if (!SOURCES.some(isNewer)) return;
  mustRun(['tsc', '--noCheck']);
  writeFileSync(path.join(ROOT, 'dist/.built'), '\n');
}

function handOver([command, ...rest]) {
  const child = spawn(command, rest, { stdio: 'inherit', env });
  process.on('SIGTERM', () => child.kill('SIGTERM'));
  // A terminal sends Ctrl-C to the child itself.
  process.on('SIGINT', () => process.stdin.isTTY || child.kill('SIGINT'));
  child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}

installSystemPackages();
installCondaPackages();
// An installed package comes built, and has no sources.
if (existsSync(path.join(ROOT, 'tsconfig.json'))) {
  installDependencies();
  build();
}
if (purpose === 'test' && !succeeds([process.execPath, 'scripts/build-test-systems.mjs'])) process.exit(2);
if (program === 'agent-fix') handOver([process.execPath, path.join(ROOT, 'dist/cli/main.js'), ...args]);
else if (program) handOver([program, ...args]);
