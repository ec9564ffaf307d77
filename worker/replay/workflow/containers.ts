import type { Service } from '../../../src/domain/plan.ts';
import { isRecord, mapValues, textOf, type Value, type Values } from './expressions.ts';
import { leavesOf, recordOf } from './legs.ts';

const USUAL_PORTS = {
  redis: 6379,
  valkey: 6379,
  postg: 5432,
  mysql: 3306,
  mariadb: 3306,
  mongo: 27017,
  memcached: 11211,
};
const IMAGE_TOOLS: Record<string, string> = {
  node: 'node',
  python: 'python',
  golang: 'go',
  rust: 'rust',
  ruby: 'ruby',
  openjdk: 'java',
  'eclipse-temurin': 'java',
};

/** A container is written as a mapping, or as just its image. */
export function containerOf(value: Value | undefined): Values {
  return isRecord(value) ? value : { image: value ?? null };
}

/** The toolchain that an image's name promises, as `golang:1.22-alpine` does. */
export function toolchainsOfImage(image: string): Record<string, string> {
  const [, name = '', version] = /([\w-]+):(\d[\d.]*)/.exec(image.slice(image.lastIndexOf('/') + 1)) ?? [];
  const tool = Object.entries(IMAGE_TOOLS).find(([prefix]) => name === prefix || name.startsWith(`${prefix}-`))?.[1];
  return tool && version ? { [tool]: version } : {};
}

/** Null for an empty image, which is how a workflow leaves a service out. */
export function serviceOf(name: string, value: Value): Service | null {
  const container = containerOf(value);
  const image = textOf(container.image);
  if (!image) return null;
  const ports = portsOf(container).map(([outer]) => outer);
  const usual = Object.entries(USUAL_PORTS).flatMap(([part, port]) => (image.includes(part) ? [port] : []));
  return { name, image, env: mapValues(recordOf(container.env), textOf), ports: ports.length > 0 ? ports : usual };
}

/** The `job.services` context. */
export function servicesContext(services: Values): Values {
  return mapValues(services, (service) => ({
    ports: Object.fromEntries(portsOf(containerOf(service)).map(([outer, inner]) => [inner, String(outer)])),
  }));
}

function portsOf(container: Values): [outer: number, inner: number][] {
  return leavesOf(container.ports).flatMap((mapping): [number, number][] => {
    const [, outer, inner] = /(?:(\d+):)?(\d+)(?:\/\w+)?$/.exec(textOf(mapping)) ?? [];
    return inner ? [[Number(outer) || Number(inner), Number(inner)]] : [];
  });
}
