import type { Plan, Service } from '../../../../src/domain/plan.ts';
import type { Project } from '../../../languages/parts/project.ts';
import { servicesInCompose } from './compose.ts';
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

function servicesIn(text: string): Service[] {
  return servicesInCompose([text], '/', {}).map(({ key, container: { image, env, port } }) => {
    return { name: key, image, env, ports: port === undefined ? [] : [port] };
  });
}

/**
 * The plan's own services, those that the settings name, and those that the tests evidently expect: one whose client
 * is a dependency, and that a compose file has or whose address the tests spell out.
 */
export async function planServices(project: Project, plan: Plan, named: readonly string[]): Promise<Service[]> {
  const services = [...plan.services];
  const add = (service: Service): void => {
    if (!services.some((other) => kindOf(other) && kindOf(other) === kindOf(service))) services.push(service);
  };
  const composeFiles = project.files.filter((file) => COMPOSE_FILE.test(file));
  const composed = (await Promise.all(composeFiles.map((file) => project.read(file)))).flatMap(servicesIn);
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
    const isNamed = composed.some((service) => kindOf(service) === kind);
    const evident =
      (await project.contains(kind.clients, MANIFESTS)) && (isNamed || (await project.contains(kind.address, TESTS)));
    if (evident) add(describe(kind.name));
  }
  return services;
}
