import path from 'node:path/posix';
import { parse } from 'yaml';
import { z } from 'zod';
import { splitCommands } from '../../../code/shell/commands.ts';
import type { Container } from './containers.ts';
import { kindOf } from './service.ts';

type Variables = Readonly<Record<string, string | undefined>>;

const INIT_FOLDER = '/docker-entrypoint-initdb.d';
const text = z.coerce.string();
const words = z.union([
  z.array(text),
  z.string().transform((line) => splitCommands(`: ${line}`)[0]?.words.slice(1) ?? []),
]);

const serviceSchema = z.object({
  image: z.string().catch(''),
  container_name: z.string().optional().catch(undefined),
  environment: z.union([z.array(z.string()), z.record(z.string(), text.nullable())]).catch([]),
  ports: z
    .array(z.union([z.object({ published: text, target: text }).transform((p) => `${p.published}:${p.target}`), text]))
    .catch([]),
  volumes: z
    .array(z.union([z.object({ source: text, target: text }).transform((v) => `${v.source}:${v.target}`), text]))
    .catch([]),
  command: words.catch([]),
  profiles: z.array(z.string()).catch([]),
  depends_on: z.union([z.array(z.string()), z.record(z.string(), z.unknown()).transform(Object.keys)]).catch([]),
});
const composeSchema = z.object({ services: z.record(z.string(), serviceSchema) });

export interface ComposeService {
  /** Its key in the file. */
  key: string;
  container: Container;
  profiles: string[];
  needs: string[];
}

/** How `docker run` and Compose both describe a container. */
export interface ContainerSettings {
  name: string;
  image: string;
  /** `NAME=value`, or a name whose value is the caller's. */
  environment: readonly string[];
  /** `[address:]host:container`. */
  ports: readonly string[];
  /** `source:target`. */
  volumes: readonly string[];
  command: readonly string[];
}

export function containerOf(settings: ContainerSettings, cwd: string, variables: Variables): Container {
  const { name, image, command } = settings;
  const env = settings.environment.flatMap((line) => {
    const [key = '', value = variables[key]] = line.split(/=(.*)/s, 2);
    return value === undefined ? [] : [[key, value]];
  });
  const ports = settings.ports.flatMap((port) => {
    const [, host, inner] = /(\d{1,5}):(\d+)(\/tcp)?$/.exec(port) ?? [];
    return host ? [{ host: Number(host), inner: Number(inner) }] : [];
  });
  const mounts = settings.volumes.map((volume) => volume.split(':'));
  const firstOption = command.findIndex((word) => word.startsWith('-'));
  return {
    name,
    image,
    env: Object.fromEntries(env),
    port: (ports.find(({ inner }) => inner === kindOf({ image })?.port) ?? ports[0])?.host,
    // What comes before the options is the server's own name, or a file that only the container would have.
    args: firstOption < 0 || /^(ba)?sh$/.test(command[0] ?? '') ? [] : command.slice(firstOption),
    initPaths: mounts
      .filter(([, target]) => target?.startsWith(INIT_FOLDER))
      .map(([source = '']) => path.resolve(cwd, source)),
  };
}

/** Compose's `$NAME`, `${NAME}` and `${NAME:-default}`. */
function interpolate(value: string, variables: Variables): string {
  return value.replace(
    /\$(?:(\$)|(\w+)|\{(\w+)(?:(:?)([-?+])([^{}]*))?\})/g,
    (_, dollar, bare, name, colon, sign, word) => {
      const given = variables[bare ?? name];
      const isSet = colon ? Boolean(given) : given !== undefined;
      if (sign === '+') return isSet ? word : '';
      return dollar ?? (sign === '-' && !isSet ? word : (given ?? ''));
    },
  );
}

/** The services of Compose files that lie in `cwd`, later files over earlier ones. A malformed file has none. */
export function servicesInCompose(files: readonly string[], cwd: string, variables: Variables): ComposeService[] {
  const merged: Record<string, object> = {};
  for (const file of files) {
    try {
      const revive = (_key: unknown, value: unknown): unknown =>
        typeof value === 'string' ? interpolate(value, variables) : value;
      const { services } = parse(file, revive, { merge: true, logLevel: 'error' });
      for (const key of Object.keys(services)) merged[key] = { ...merged[key], ...services[key] };
    } catch {
      // Nothing of this file counts.
    }
  }
  return Object.entries(composeSchema.parse({ services: merged }).services).map(([key, service]) => {
    const environment = Array.isArray(service.environment)
      ? service.environment
      : Object.entries(service.environment).map(([name, value]) => (value === null ? name : `${name}=${value}`));
    const container = containerOf({ ...service, name: service.container_name ?? key, environment }, cwd, variables);
    return { key, container, profiles: service.profiles, needs: service.depends_on };
  });
}
