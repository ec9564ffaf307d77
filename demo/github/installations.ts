import { installationJson, shortRepositoryJson, userJson } from './json/accounts.ts';
import { found } from './reply.ts';
import type { Repository, World } from './world.ts';

export function install(world: World, repository: Repository): void {
  const known = world.installations.find(({ account }) => account === repository.owner);
  repository.installation = known ?? { id: world.nextId(), account: repository.owner };
  if (!known) world.installations.push(repository.installation);
}

export function uninstall(world: World, owner: string): void {
  const installation = found(world.installations.find(({ account }) => account === owner));
  const repositories = world.repositories.filter((repository) => repository.installation === installation);
  world.installations.splice(world.installations.indexOf(installation), 1);
  for (const repository of repositories) repository.installation = null;
  world.deliver('installation', {
    action: 'deleted',
    installation: installationJson(world, installation),
    repositories: repositories.map(shortRepositoryJson),
    sender: userJson(world, 'maintainer'),
  });
}

export function removeFromInstallation(world: World, fullName: string): void {
  const repository = found(world.repositories.find((known) => known.fullName === fullName));
  const installation = found(repository.installation);
  repository.installation = null;
  world.deliver('installation_repositories', {
    action: 'removed',
    installation: installationJson(world, installation),
    repository_selection: 'selected',
    repositories_added: [],
    repositories_removed: [shortRepositoryJson(repository)],
    requester: null,
    sender: userJson(world, 'maintainer'),
  });
}

export function rename(world: World, repository: Repository, fullName: string): void {
  const [owner = '', name = ''] = fullName.split('/');
  const transferred = owner !== repository.owner;
  if (transferred) removeFromInstallation(world, repository.fullName);
  repository.formerNames.push(repository.fullName);
  Object.assign(repository, { owner, name, fullName });
  if (transferred) install(world, repository);
}
