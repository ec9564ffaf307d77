import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, stat, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { BoundedOutput } from '../bounded-output.ts';
import { BUNDLE } from '../egress/client-settings.ts';
import { SandboxUnavailableError } from '../errors.ts';
import { SYSTEM_PATH } from '../guest-setup.ts';
import {
  aptSources,
  type BuildSettings,
  buildFailure,
  DEBIAN_RELEASE,
  digest,
  filesIn,
  STAGES,
  SYSTEM_FOLDER,
} from '../system/recipe.ts';
import { HOST_NETWORK, HOST_PATH, prepareLaunch } from './command.ts';
import { removeTree } from './folder-layers.ts';
import { singleOwnerFilter } from './seccomp.ts';

export interface BaseSystem {
  /** Changes whenever the files do. */
  id: string;
  /** Lowest first. */
  folders: string[];
  /** Keeps other releases of agent-fix from removing it. */
  markUsed(): Promise<void>;
}

const SEED = '0-debian';
const KEEP_UNUSED_MS = 30 * 24 * 60 * 60 * 1000;
const AS_ROOT = [
  ['--uid', '0', '--gid', '0', '--cap-drop', 'ALL'],
  ...['DAC_OVERRIDE', 'FOWNER', 'FSETID', 'SYS_CHROOT'].map((name) => ['--cap-add', `CAP_${name}`]),
].flat();
/** mmdebstrap copies some of these from the host. */
const NAMES = Object.entries({
  '/etc/hosts': '127.0.0.1 localhost sandbox\n::1 localhost ip6-localhost\n',
  '/etc/hostname': 'sandbox\n',
  '/etc/resolv.conf': '',
});

/** Finds the base system in `cache`, after building the stages that are missing. Each has a folder, named by its inputs. */
export async function ensureBaseSystem(program: string, cache: string, settings: BuildSettings): Promise<BaseSystem> {
  let inputs = digest(DEBIAN_RELEASE, process.arch, settings.variant);
  const stages = [SEED, ...STAGES].map((name) => {
    if (name !== SEED) inputs = digest(inputs, ...filesIn(path.join(SYSTEM_FOLDER, name)).flat());
    return { name, folder: path.join(cache, `${name}-${inputs}`) };
  });
  const folders = stages.map(({ folder }) => `${folder}/root`);
  const markUsed = async (): Promise<void> => {
    await Promise.all(stages.map(({ folder }) => utimes(folder, new Date(), new Date()).catch(() => {})));
  };
  if (!folders.every(existsSync)) {
    settings.onProgress(`Building the sandbox's base system in ${cache}. This takes a few minutes, once.`);
    await whileLocked(cache, async () => {
      for (const [index, { name, folder }] of stages.entries()) {
        if (existsSync(`${folder}/root`)) continue;
        settings.onProgress(`Base system: step ${index + 1} of ${stages.length}`);
        await buildStage({ program, settings, name, draft: `${cache}/draft`, below: folders.slice(0, index) }, folder);
      }
      await markUsed();
      await removeUnused(cache);
    });
  }
  const ids = await Promise.all(stages.map(({ folder }) => readFile(`${folder}/id`)));
  return { id: digest(...ids), folders, markUsed };
}

/** The kernel releases the lock if this process dies. */
async function whileLocked(cache: string, action: () => Promise<void>): Promise<void> {
  await mkdir(cache, { recursive: true, mode: 0o700 });
  const holder = spawn('flock', [cache, 'sh', '-c', 'echo; read -r _'], { env: { PATH: HOST_PATH } });
  try {
    const failed = once(holder, 'exit').then(() => Promise.reject(buildFailure(`Cannot lock ${cache}.`)));
    await Promise.race([once(holder.stdout, 'data'), failed]);
    await action();
  } finally {
    holder.stdin.destroy();
  }
}

interface Build {
  program: string;
  settings: BuildSettings;
  name: string;
  draft: string;
  below: readonly string[];
}

async function buildStage(build: Build, folder: string): Promise<void> {
  const { draft, settings } = build;
  await Promise.all([draft, folder].map(removeTree));
  await mkdir(draft);
  try {
    const argv = await (build.name === SEED ? seedCommand(build) : stageCommand(build));
    await mkdir(path.dirname(draft + BUNDLE), { recursive: true });
    await writeFile(draft + BUNDLE, settings.certificates);
    const sources = aptSources(await settings.debianMirrors());
    await runToEnd(argv, { ...settings.env, APT_SOURCES: sources, DEBIAN_FRONTEND: 'noninteractive' });
    if (build.name === SEED)
      await Promise.all(NAMES.map(([file, text]) => writeFile(`${draft}/files/root${file}`, text)));
    await writeFile(`${draft}/files/id`, crypto.randomUUID());
    await runToEnd(['sync', '--file-system', draft], {});
    await rename(`${draft}/files`, folder);
  } finally {
    await removeTree(draft);
  }
}

/** The host's mmdebstrap, which checks Debian's signatures, writing nowhere but the draft. */
async function seedCommand({ program, settings, draft }: Build): Promise<string[]> {
  if (!HOST_PATH.split(':').some((folder) => existsSync(`${folder}/mmdebstrap`))) {
    throw new SandboxUnavailableError(
      "mmdebstrap, which builds the sandbox's base system, is not installed.",
      'Run: sudo apt-get install mmdebstrap debian-archive-keyring',
    );
  }
  const { main } = await settings.debianMirrors();
  await Promise.all(['files/root', 'tmp/root'].map((name) => mkdir(`${draft}/${name}`, { recursive: true })));
  await writeFile(`${draft}/filter`, singleOwnerFilter());
  return [
    ['sh', '-c', 'exec "$@" 9<"$0"', `${draft}/filter`, program, '--seccomp', '9', '--die-with-parent'],
    ['--unshare-user', '--unshare-pid', ...AS_ROOT, '--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev'],
    ['--bind', `${draft}/tmp`, '/tmp', '--bind', `${draft}/files/root`, '/tmp/root', '--chdir', '/'],
    ['mmdebstrap', '--mode=root', '--variant=apt', '--dpkgopt=force-unsafe-io'],
    ['--aptopt=APT::Sandbox::User "root"', `--aptopt=Acquire::https::CAInfo "${BUNDLE}"`],
    [DEBIAN_RELEASE, '/tmp/root', ...(main ? [main] : [])],
  ].flat();
}

async function stageCommand({ program, name, draft, below }: Build): Promise<string[]> {
  const { options, command } = await prepareLaunch(program, {
    folder: draft,
    below,
    filter: singleOwnerFilter(),
    options: [...AS_ROOT, ...HOST_NETWORK, '--ro-bind', path.join(SYSTEM_FOLDER, name), '/tmp/stage'],
    command: ['env', `PATH=${SYSTEM_PATH}`, 'HOME=/tmp', 'bash', '/tmp/stage/install.sh'],
  });
  return [program, ...options, ...command];
}

async function runToEnd([program = '', ...args]: readonly string[], env: Record<string, string>): Promise<void> {
  const child = spawn(program, args, { env: { ...env, PATH: HOST_PATH, LANG: 'C.UTF-8' }, stdio: 'pipe' });
  const output = new BoundedOutput(8000);
  child.stdin.end();
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => output.push(chunk));
  const [status] = await once(child, 'close');
  if (status !== 0) throw buildFailure(output.toString());
}

async function removeUnused(cache: string): Promise<void> {
  for (const name of await readdir(cache)) {
    const folder = path.join(cache, name);
    if (Date.now() - (await stat(folder)).mtimeMs > KEEP_UNUSED_MS) await removeTree(folder);
  }
}
