import { parse } from 'yaml';
import { z } from 'zod';
import type { Plan, Service } from '../../../../src/domain/plan.ts';
import type { Project } from '../../../languages/parts/project.ts';
import { kindOf, SERVICE_KINDS } from './service.ts';

const COMPOSE_FILE = /^((tests?|ci|docker|\.ci|\.github)\/([^/]+\/)?)?(docker-)?compose[\w.-]*\.ya?ml$/;
const MANIFESTS = [
  'package.json',
  'pyproject.toml',
  'setup.py',
  'setup.cfg',
  '*requirements*.txt',
  'go.mod',
  'Cargo.toml',
  'pom.xml',
  'build.gradle*',
];
const TESTS = ['**/test*/**', '**/__tests__/**', '**/*test*.*', '**/*spec*.*'];

const composeSchema = z.object({
  services: z.record(
    z.string(),
    z.object({
      image: z.string().catch(''),
      environment: z.union([z.array(z.string()), z.record(z.string(), z.coerce.string())]).catch({}),
      ports: z.array(z.coerce.string()).catch([]),
    }),
  ),
});

/** Compose's `${NAME:-default}` with nothing set. */
function withDefaults(text: string): string {
  return text.replace(/\$\{\w+(?::?-([^${}]*))?\}/g, '$1');
}

function servicesInCompose(text: string): Service[] {
  let document: unknown;
  try {
    document = parse(withDefaults(text), { merge: true, logLevel: 'error' });
  } catch {
    return [];
  }
  return Object.entries(composeSchema.safeParse(document).data?.services ?? {}).map(([name, service]) => {
    const { image, environment, ports } = service;
    const env = Array.isArray(environment)
      ? Object.fromEntries(environment.map((line) => line.split(/=(.*)/s, 2)))
      : environment;
    return {
      name,
      image,
      env: z.record(z.string(), z.string().catch('')).parse(env),
      ports: ports.flatMap((port) => /(\d+):\d+(\/tcp)?$/.exec(port)?.[1] ?? []).map(Number),
    };
  });
}

/**
 * The plan's own services, those that the settings name, and those that the tests evidently expect: one in a compose
 * file, or one whose client is a dependency and whose address the tests spell out.
 */
export async function planServices(project: Project, plan: Plan, named: readonly string[]): Promise<Service[]> {
  const services = [...plan.services];
  const add = (service: Service): void => {
    if (!services.some((other) => kindOf(other) && kindOf(other) === kindOf(service))) services.push(service);
  };
  const composeFiles = project.files.filter((file) => COMPOSE_FILE.test(file));
  const composed = (await Promise.all(composeFiles.map((file) => project.read(file)))).flatMap(servicesInCompose);
  const describe = (image: string): Service =>
    composed.find((service) => kindOf(service) && kindOf(service) === kindOf({ image })) ?? {
      name: image,
      image,
      env: {},
      ports: [],
    };
  for (const image of named) add(describe(image));
  if (plan.services.length > 0) return services;
  for (const kind of SERVICE_KINDS) {
    const evident =
      composed.some((service) => kindOf(service) === kind) ||
      ((await project.contains(kind.evidence, MANIFESTS)) &&
        (await project.contains(
          `${kind.port}|${kind.name}(ql)?://|${kind.name.toUpperCase()}_(URL|HOST)|Redis\\(|createClient\\(`,
          TESTS,
        )));
    if (evident) add(describe(kind.name));
  }
  return services;
}
