import path from 'node:path/posix';
import type { Sandbox } from '../../../sandbox/sandbox.ts';
import type { Service } from '../../../src/domain/plan.ts';
import { shellQuote } from '../../../src/domain/text.ts';
import { type RequestHandler, startBroker } from '../../languages/broker.ts';
import { installGuest } from '../../languages/install-guest.ts';
import { guestFile } from '../../languages/parts/guest.ts';
import {
  defaultHome,
  type ImageSettings,
  PREINSTALLED,
  type Provided,
  TOOLS,
} from '../../languages/parts/toolchain.ts';
import { LANGUAGES } from '../../languages/registry.ts';
import { TOOLCHAINS, Toolchains } from '../../languages/toolchains.ts';
import { Containers } from './services/containers.ts';
import { runDocker } from './services/docker.ts';
import { controlService } from './services/system-services.ts';

const SETUP_TIMEOUT_MS = 60_000;
/** A command can ask for toolchains by itself, and each takes room in the cache that all repositories share. */
const MOST_ASKED_TOOLCHAINS = 24;
const MOST_DIFFERENCES = 40;

export interface ImageOptions {
  /** Dependencies and "latest" are resolved as they were at this ISO time. */
  asOf?: string;
  /** The repository's files, where some tools must be told the date differently. */
  files?: readonly string[];
  signal?: AbortSignal;
  onProgress?: (line: string) => void;
}

/** What GitHub's runner image adds to a base system, in one sandbox. */
export interface Image {
  /** For every command, over the sandbox's own. Its `PATH` has the preinstalled tools, each fetched when first called. */
  readonly env: Readonly<Record<string, string>>;
  /** Substitutes and services so far, as sentences. It grows while commands run. */
  readonly differences: readonly string[];
  /** As a set-up action does; the caller applies `path` and `env`. Any other name is taken for a package of
   * conda-forge's. Rejects with `NoSuchToolchain`. */
  provide(name: string, wanted: string, extras?: readonly string[]): Promise<Provided>;
  /**
   * Also starts again what steps started with `docker` before the layer was saved. `fresh` forgets those, and all
   * data. A service that cannot be started becomes a difference.
   */
  startServices(services: readonly Service[], options?: { fresh?: boolean }): Promise<void>;
}

/** A folder of stubs, and the command to which each hands its own name and arguments. */
interface Stubs {
  name: string;
  programs: readonly string[];
  command: string;
}

const STUBS: readonly Stubs[] = [
  ...TOOLCHAINS.flatMap(({ name, preinstalled }) => {
    if (!preinstalled) return [];
    const command = preinstalled.proxy ?? `${guestFile('parts', 'on-demand.sh')} ${defaultHome(name)}`;
    return [{ name, programs: preinstalled.programs, command }];
  }),
  { name: 'docker', programs: ['docker', 'docker-compose'], command: guestFile('parts', 'docker.sh') },
  { name: 'init', programs: ['systemctl', 'service'], command: guestFile('parts', 'systemctl.sh') },
];

/** Leaves alone the toolchains that a saved layer already has. */
function setupScript(settings: readonly ImageSettings[]): string {
  const stubs = STUBS.map(({ name, programs, command }) => {
    const folder = `${TOOLS}/stubs/${name}`;
    const writes = programs.map((one) => `printf '#!/bin/sh\\nexec ${command} ${one} "$@"\\n' >${folder}/bin/${one}`);
    const link = `chmod +x ${folder}/bin/*; ln -sfT ${folder} ${defaultHome(name)}`;
    return `[ -e ${defaultHome(name)} ] || { mkdir -p ${folder}/bin ${PREINSTALLED}; ${writes.join('; ')}; ${link}; }`;
  });
  const write = ([file, text]: [string, string]): string =>
    `mkdir -p ${path.dirname(file)}; printf %s ${shellQuote(text)} >${file}`;
  const written = settings.flatMap(({ files = {}, defaultFiles = {} }) => [
    ...Object.entries(files).map(write),
    ...Object.entries(defaultFiles).map((entry) => `[ -e ${entry[0]} ] || { ${write(entry)}; }`),
  ]);
  return [...stubs, ...written].join('\n');
}

function requestHandlers(
  toolchains: Toolchains,
  containers: Containers,
  differ: (text: string) => void,
): Map<string, RequestHandler> {
  const asked = new Set<string>();
  async function provide(name = '', wanted = ''): Promise<string> {
    if (!TOOLCHAINS.some((toolchain) => toolchain.name === name))
      throw new Error(`There is no toolchain named ${name}.`);
    if (asked.add(`${name} ${wanted}`).size > MOST_ASKED_TOOLCHAINS || wanted.length > 100) {
      throw new Error(`A job's commands may ask for at most ${MOST_ASKED_TOOLCHAINS} toolchains.`);
    }
    return (await toolchains.provide(name, wanted)).home;
  }
  async function noteMissing(name = ''): Promise<string> {
    if (/^[\w.-]{1,60}$/.test(name)) differ(`The toolchain's part ${name} could not be had.`);
    return '';
  }
  /** The command's failure is then not the project's. */
  const noting =
    (handler: RequestHandler): RequestHandler =>
    (name = '', ...rest) =>
      handler(name, ...rest).catch((error) => {
        const title = TOOLCHAINS.find((toolchain) => toolchain.name === name)?.title;
        if (title) differ(`A command needed ${title}, which could not be fetched.`);
        throw error;
      });
  return new Map<string, RequestHandler>([
    ['toolchain', noting(provide)],
    ['default', noting((name = '') => toolchains.fetchDefault(name))],
    ['docker', (...words) => runDocker(containers, words)],
    ['service', (name, action) => controlService(containers, name, action)],
    ['missing', noteMissing],
  ]);
}

/** Call it once for a sandbox, before its first step. It fetches nothing. */
export async function openImage(sandbox: Sandbox, options: ImageOptions = {}): Promise<Image> {
  const { files = [], signal } = options;
  const asOf = options.asOf && new Date(options.asOf).toISOString().replace(/\.\d+Z$/, 'Z');
  const settings: ImageSettings[] = LANGUAGES.map((language) => language.image?.({ asOf, files }) ?? {});
  const folders = [
    ...settings.flatMap((one) => one.path ?? []),
    ...STUBS.map(({ name }) => `${defaultHome(name)}/bin`),
  ];
  const env = Object.assign({}, ...settings.map((one) => one.env), { PATH: [...folders, sandbox.env.PATH].join(':') });

  const differences: string[] = [];
  function differ(text: string): void {
    if (!differences.includes(text) && differences.length < MOST_DIFFERENCES) differences.push(text);
  }
  const toolchains = new Toolchains({ ...options, sandbox, asOf, env, onSubstitution: differ });
  const containers = new Containers({ ...options, supplier: toolchains.offline, differ });

  const stdin = setupScript(settings);
  const [, setup] = await Promise.all([
    installGuest(sandbox).then(() => startBroker(sandbox, requestHandlers(toolchains, containers, differ))),
    sandbox.run({ argv: ['bash', '-e'], stdin, cwd: '/', timeoutMs: SETUP_TIMEOUT_MS, signal }),
  ]);
  if (setup.exitCode !== 0) throw new Error(`The sandbox could not take its preinstalled tools: ${setup.output}`);
  return {
    env,
    differences,
    provide: (name, wanted, extras) => toolchains.select(name, wanted, extras),
    startServices: (services, { fresh = false } = {}) => containers.startServices(services, fresh),
  };
}
