import { createHash } from 'node:crypto';
import type { Installation, Repository, World } from '../world.ts';

export type Json = Record<string, unknown>;

export const LONG_AGO = '2024-01-01T00:00:00Z';
const USER_LINKS = 'followers following gists starred subscriptions organizations repos events received_events';
const REPOSITORY_LINKS = `archive assignees blobs branches collaborators comments commits compare contents contributors
  deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
  languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees`;

/** The many `NAME_url` members that GitHub's schemas require and no client follows. */
export function links(base: string, names: string): Json {
  return Object.fromEntries(names.split(/\s+/).map((name) => [`${name}_url`, `${base}/${name}`]));
}

export function each(names: string, value: unknown): Json {
  return Object.fromEntries(names.split(' ').map((name) => [name, value]));
}

export function identifiers(kind: string, id: number): { id: number; node_id: string } {
  return { id, node_id: `${kind}_${id}` };
}

export function idOfName(name: string): number {
  return createHash('sha256').update(name).digest().readUIntBE(0, 3);
}

export function noReplyAddress(login: string): string {
  return `${idOfName(login)}+${login}@users.noreply.github.com`;
}

/** Any login is a user; one that ends in `[bot]` is a bot. */
export function userJson(world: World, login: string): Json {
  const url = `${world.apiUrl}/users/${encodeURIComponent(login)}`;
  const profile = `${world.url}/${encodeURIComponent(login)}`;
  return {
    ...identifiers('U', idOfName(login)),
    ...links(url, USER_LINKS),
    login,
    type: login.endsWith('[bot]') ? 'Bot' : 'User',
    url,
    html_url: profile,
    avatar_url: `${profile}.png`,
    gravatar_id: '',
    site_admin: false,
  };
}

export function profileJson(world: World, login: string): Json {
  return {
    ...userJson(world, login),
    ...each('bio blog company email hireable location name', null),
    ...each('followers following public_gists public_repos', 0),
    ...each('created_at updated_at', LONG_AGO),
  };
}

export function appJson(world: World, slug = world.app.slug): Json {
  const own = slug === world.app.slug;
  return {
    ...identifiers('A', own ? world.app.id : idOfName(slug)),
    slug,
    name: slug,
    description: null,
    owner: userJson(world, 'operator'),
    external_url: world.url,
    html_url: `${world.url}/apps/${slug}`,
    permissions: own ? world.app.permissions : {},
    events: own ? world.app.events : [],
    created_at: LONG_AGO,
    updated_at: LONG_AGO,
  };
}

export function installationJson(world: World, { id, account }: Installation): Json {
  return {
    id,
    // The description asks that an account be a user and an enterprise at once.
    account: { ...userJson(world, account), ...each('name slug', account), ...each('created_at updated_at', LONG_AGO) },
    app_id: world.app.id,
    app_slug: world.app.slug,
    target_id: idOfName(account),
    target_type: 'User',
    repository_selection: 'selected',
    permissions: world.app.permissions,
    events: world.app.events,
    access_tokens_url: `${world.apiUrl}/app/installations/${id}/access_tokens`,
    repositories_url: `${world.apiUrl}/installation/repositories`,
    html_url: `${world.url}/settings/installations/${id}`,
    single_file_name: null,
    suspended_by: null,
    suspended_at: null,
    created_at: LONG_AGO,
    updated_at: LONG_AGO,
  };
}

export function addresses(world: World, { fullName }: Repository): { api: string; web: string } {
  return { api: `${world.apiUrl}/repos/${fullName}`, web: `${world.url}/${fullName}` };
}

export function shortRepositoryJson({ id, name, fullName, private: hidden }: Repository): Json {
  return { ...identifiers('R', id), name, full_name: fullName, private: hidden };
}

export function repositoryJson(world: World, repository: Repository): Json {
  const { api, web } = addresses(world, repository);
  return {
    ...shortRepositoryJson(repository),
    ...links(api, REPOSITORY_LINKS),
    ...each('forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count', 0),
    ...each('network_count subscribers_count', 0),
    ...each('has_downloads has_projects has_wiki has_pages has_discussions disabled', false),
    ...each('description homepage language license mirror_url', null),
    ...each('created_at updated_at', LONG_AGO),
    pushed_at: repository.pushedAt ?? LONG_AGO,
    ...each('clone_url git_url ssh_url', `${web}.git`),
    ...each('html_url svn_url', web),
    url: api,
    owner: userJson(world, repository.owner),
    default_branch: repository.defaultBranch,
    fork: repository.fork,
    archived: repository.archived,
    web_commit_signoff_required: repository.requiresSignOff,
    visibility: repository.private ? 'private' : 'public',
    has_issues: true,
    topics: [],
  };
}
