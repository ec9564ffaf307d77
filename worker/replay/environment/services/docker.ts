import { createHash } from 'node:crypto';
import path from 'node:path/posix';
import { parseEnv } from 'node:util';
import { decodeText } from '../../../../src/domain/encoding.ts';
import { oneLine, shellQuote } from '../../../../src/domain/text.ts';
import { type ComposeService, containerOf, servicesInCompose } from './compose.ts';
import { CannotStart, type Containers, ignoreCannotStart, type RunningContainer } from './containers.ts';
import { kindOf } from './service.ts';

const COMPOSE_FILES = ['compose.yaml', 'compose.yml', 'docker-compose.yml', 'docker-compose.yaml'];
const MAX_FILE_BYTES = 2 ** 20;
/** Docker's options that take no value. */
const FLAG =
  /^(-[adiqtTPV]+|--(rm|init|privileged|detach|interactive|tty|wait|build|quiet(-pull)?|no-[\w-]+|force(-recreate)?|remove-orphans|follow|all|volumes|read-only|publish-all|renew-anon-volumes|version))$/;
const NOTHING = ':';

/** One call of `docker`, from inside the sandbox. */
interface Call {
  containers: Containers;
  cwd: string;
  env: Record<string, string>;
}

/** The options before the first operand, and the words from there on. */
function readOptions(
  words: readonly string[],
  moreFlags = /^$/,
): { get(...names: string[]): string[]; rest: string[] } {
  const rest = [...words];
  const options: [string, string][] = [];
  while (rest[0]?.startsWith('-')) {
    const word = rest.shift() ?? '';
    const [, name = word, attached] = /^(--[\w-]+)=(.*)$/s.exec(word) ?? /^(-[epv])=?(.+)$/s.exec(word) ?? [];
    options.push([name, attached ?? (FLAG.test(name) || moreFlags.test(name) ? '' : (rest.shift() ?? ''))]);
  }
  return { get: (...names) => options.filter(([name]) => names.includes(name)).map(([, value]) => value), rest };
}

const print = (lines: readonly string[]): string =>
  lines.length > 0 ? `printf '%s\\n' ${lines.map(shellQuote).join(' ')}` : NOTHING;
const idOf = (name: string): string => createHash('sha256').update(name).digest('hex');

async function readText({ containers, cwd }: Call, file: string): Promise<string | null> {
  const bytes = await containers.options.supplier.sandbox.readFile(path.resolve(cwd, file), MAX_FILE_BYTES);
  return bytes && decodeText(bytes);
}

function lookUp({ containers }: Call, given: string): RunningContainer | undefined {
  // Compose names a container PROJECT-SERVICE-1.
  return containers.running.find(
    ({ container: { name } }) =>
      name === given ||
      given.replace(/[-_]1$/, '').endsWith(name) ||
      (given.length >= 4 && idOf(name).startsWith(given)),
  );
}

function find(call: Call, given = ''): RunningContainer {
  const found = lookUp(call, given);
  if (!found) throw new CannotStart(`No such container: ${given}`);
  return found;
}

/** The client runs beside the server, where it would look for the usual port. */
function exec(
  { container, bin, port }: RunningContainer,
  environment: readonly string[],
  command: readonly string[],
): string {
  const own = { PGHOST: '127.0.0.1', PGPORT: port, MYSQL_HOST: '127.0.0.1', MYSQL_TCP_PORT: port };
  const variables = Object.entries({ ...container.env, ...own }).map(([name, value]) => `${name}=${value}`);
  const [program = '', ...args] = command;
  const words = [
    ...variables,
    ...environment.filter((line) => line.includes('=')),
    program,
    ...(program === 'redis-cli' ? ['-p', `${port}`] : []),
    ...args,
  ];
  return `PATH=${bin}:$PATH exec env ${words.map(shellQuote).join(' ')}`;
}

function list({ containers }: Call, onlyIds: boolean): string {
  return print(
    containers.running.map(({ container: { name, image }, port }) => {
      const id = idOf(name).slice(0, 12);
      return onlyIds ? id : `${id}  ${image}  Up (healthy)  127.0.0.1:${port}  ${name}`;
    }),
  );
}

async function run(call: Call, words: readonly string[]): Promise<string> {
  const { get, rest } = readOptions(words);
  const [image = '', ...command] = rest;
  const files = await Promise.all(get('--env-file').map((file) => readText(call, file)));
  const inFiles = files.flatMap((text) => Object.entries(parseEnv(text ?? '')).map((pair) => pair.join('=')));
  const name =
    get('--name').at(-1) ?? `${kindOf({ image })?.name ?? 'container'}-${call.containers.running.length + 1}`;
  const settings = {
    name,
    image,
    command,
    environment: [...inFiles, ...get('-e', '--env')],
    ports: get('-p', '--publish'),
    volumes: get('-v', '--volume'),
  };
  await call.containers.run(containerOf(settings, call.cwd, call.env));
  return print([idOf(name)]);
}

async function readCompose(call: Call, named: readonly string[], envFile = '.env'): Promise<ComposeService[]> {
  const files = named.length > 0 ? named : (call.env.COMPOSE_FILE?.split(':') ?? COMPOSE_FILES);
  const texts = (await Promise.all(files.map((file) => readText(call, file)))).filter((text) => text !== null);
  if (texts.length === 0) throw new CannotStart(`There is no ${files.join(' or ')} in ${call.cwd}.`);
  const folder = path.dirname(path.resolve(call.cwd, files[0] ?? ''));
  const defaults = parseEnv((await readText(call, path.resolve(folder, envFile))) ?? '');
  return servicesInCompose(texts, folder, { ...defaults, ...call.env });
}

/** Starts the databases among the services. Each other one becomes a difference, and alone they fail the command. */
async function composeUp(
  { containers }: Call,
  all: readonly ComposeService[],
  named: readonly string[],
  profiles: readonly string[],
): Promise<string> {
  const isOn = (service: ComposeService): boolean =>
    service.profiles.length === 0 || service.profiles.some((one) => profiles.includes(one));
  const keys = new Set(named.length > 0 ? named : all.filter(isOn).map(({ key }) => key));
  for (const key of keys) for (const need of all.find((service) => service.key === key)?.needs ?? []) keys.add(need);
  const chosen = all.filter(({ key }) => keys.has(key)).map(({ container }) => container);
  const hasDatabase = chosen.some(kindOf);
  for (const container of chosen) {
    if (containers.running.some((one) => JSON.stringify(one.container) === JSON.stringify(container))) continue;
    const started = containers.run(container);
    await (hasDatabase && !kindOf(container) ? started.catch(ignoreCannotStart) : started);
  }
  return NOTHING;
}

async function compose(call: Call, words: readonly string[]): Promise<string | undefined> {
  const global = readOptions(words);
  const [command = 'version', ...args] = global.rest;
  if (command === 'version') return print(['Docker Compose version v2 (stand-in)']);
  const { get, rest } = readOptions(args, /^-[fv]$/);
  const all = await readCompose(call, global.get('-f', '--file'), global.get('--env-file').at(-1));
  const nameOf = (key = ''): string => all.find((service) => service.key === key)?.container.name ?? key;
  const keys = args.filter((word) => all.some(({ key }) => key === word));
  const names = (keys.length > 0 ? keys : all.map(({ key }) => key)).map(nameOf);
  if (/^(up|start)$/.test(command)) return composeUp(call, all, keys, global.get('--profile'));
  if (command === 'exec') return exec(find(call, nameOf(rest[0])), get('-e', '--env'), rest.slice(1));
  if (command === 'ps') return list(call, get('-q', '--quiet').length > 0);
  if (command === 'logs')
    return print(call.containers.running.filter((one) => names.includes(one.container.name)).map(({ log }) => log));
  if (!/^(down|stop|kill|rm|pull)$/.test(command)) return undefined;
  if (command !== 'pull') for (const name of names) await call.containers.remove(name);
  return NOTHING;
}

async function docker(call: Call, words: readonly string[]): Promise<string | undefined> {
  const [command = '', ...args] = words[0] === 'container' ? words.slice(1) : words;
  if (command === 'compose') return compose(call, args);
  if (command === 'run') return run(call, args);
  if (/^(--version|-v|version)$/.test(command)) return print(['Docker version 28 (stand-in)']);
  const { get, rest } = readOptions(args, command === 'inspect' ? undefined : /^-[fv]$/);
  if (command === 'exec') return exec(find(call, rest[0]), get('-e', '--env'), rest.slice(1));
  if (/^(ps|ls)$/.test(command)) return list(call, get('-q', '--quiet').length > 0);
  if (command === 'logs') return print([find(call, rest[0]).log]);
  if (command === 'network' || (command === 'pull' && kindOf({ image: rest[0] ?? '' }))) return NOTHING;
  const state = /\.State\.(Health|Running|Status)/.exec(command === 'inspect' ? args.join(' ') : '')?.[1];
  if (state) return find(call, rest[0]) && print([{ Health: 'healthy', Running: 'true' }[state] ?? 'running']);
  if (!/^(stop|kill|rm)$/.test(command)) return undefined;
  for (const given of rest) await call.containers.remove(lookUp(call, given)?.container.name ?? given);
  return NOTHING;
}

/**
 * Stands for the `docker` command, as far as starting and using databases goes. `request` is what guest/docker.sh
 * sends: the folder, the variables in base64, the program and its arguments. The answer is a script for it to run.
 */
export async function runDocker(containers: Containers, request: readonly string[]): Promise<string> {
  const [cwd = '/', variables = '', program, ...args] = request;
  const env = Object.fromEntries(
    Buffer.from(variables, 'base64')
      .toString()
      .split('\0')
      .map((line) => line.split(/=(.*)/s, 2)),
  );
  const words = program === 'docker-compose' ? ['compose', ...args] : args;
  const script = await docker({ containers, cwd, env }, words);
  if (script !== undefined) return script;
  const sentence = `\`${oneLine(['docker', ...words].join(' '), 100)}\` cannot be replayed: the sandbox has no container engine.`;
  containers.options.differ(sentence);
  throw new CannotStart(sentence);
}
