import { installationJson, shortRepositoryJson, userJson } from './json/accounts.ts';
import { found } from './reply.ts';
import type { Repository, World } from './world.ts';

export function install(world: World, repository: Repository): void {
  const known = world.installations.find(({ account }) => account === repository.owner);
  repository.installation = known ?? { id: world.nextId(), account: repository.owner };
  if (!known) world.installations.push(repository.installation);
}

/** Installs the App as an owner does on GitHub's pages, with the webhook that follows. */
export function addToInstallation(world: World, fullName: string): void {
  const repository = found(world.repositories.find((known) => known.fullName === fullName));
  const isFirst = !world.repositories.some(
    (other) => other !== repository && other.owner === repository.owner && other.installation,
  );
  install(world, repository);
  const listed = [shortRepositoryJson(repository)];
  const common = {
    installation: installationJson(world, found(repository.installation)),
    requester: null,
    sender: userJson(world, 'maintainer'),
  };
  if (isFirst) world.deliver('installation', { ...common, action: 'created', repositories: listed });
  else {
    const change = { repository_selection: 'selected', repositories_added: listed, repositories_removed: [] };
    world.deliver('installation_repositories', { ...common, action: 'added', ...change });
  }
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
