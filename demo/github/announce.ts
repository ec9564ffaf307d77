import { type Json, repositoryJson, userJson } from './json/accounts.ts';
import { issueJson, pullJson } from './json/issues.ts';
import { type Issue, isPullRequest, type Repository, type World } from './world.ts';

/** Who is acting, and where. */
export interface Actor {
  world: World;
  repository: Repository;
  user: string;
}

/** Sends a repository's webhook, if the App is installed there. */
export function announce({ world, repository, user }: Actor, event: string, payload: Json): void {
  if (!repository.installation) return;
  const { id } = repository.installation;
  world.deliver(event, {
    ...payload,
    repository: repositoryJson(world, repository),
    sender: userJson(world, user),
    installation: { id, node_id: `IN_${id}` },
  });
}

/** Sends `issues` or `pull_request`, whichever the subject is. */
export function announceChange(actor: Actor, issue: Issue, action: string, details: Json = {}): void {
  const { world, repository } = actor;
  if (isPullRequest(issue)) {
    const pull = pullJson(world, repository, issue);
    announce(actor, 'pull_request', { action, number: issue.number, pull_request: pull, ...details });
  } else {
    announce(actor, 'issues', { action, issue: issueJson(world, repository, issue), ...details });
  }
}
