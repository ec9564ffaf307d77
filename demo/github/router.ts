import type { IncomingHttpHeaders } from 'node:http';
import type { Actor } from './announce.ts';
import { checkAccess, checkAppJwt, checkToken, credentialOf } from './auth.ts';
import { found, Refusal, type Reply } from './reply.ts';
import { botLogin, type Repository, type Token, type World } from './world.ts';

export interface Call {
  world: World;
  url: URL;
  headers: IncomingHttpHeaders;
  body: unknown;
  /** The decoded value of `{name}` in the route's pattern. */
  param(name: string): string;
}

export interface TokenCall extends Call {
  token: Token;
}

export type RepositoryCall = TokenCall & Actor;

export interface Route {
  /** Such as `GET /app/installations/{id}`. */
  spec: string;
  method: string;
  pattern: RegExp;
  handle(call: Call): Reply;
}

/** A route that needs no credentials. In `spec`, `{name}` matches one segment and `{+name}` several. */
export function openRoute(spec: string, handle: (call: Call) => Reply): Route {
  const [method = '', template = ''] = spec.split(' ');
  const source = template.replace(/\{(\+?)(\w+)\}/g, (_, several, name) => `(?<${name}>${several ? '.*' : '[^/]+'})`);
  return { spec, method, pattern: new RegExp(`^${source}$`), handle };
}

export function appRoute(spec: string, handle: (call: Call) => Reply): Route {
  return openRoute(spec, (call) => {
    checkAppJwt(call.world, credentialOf(call.headers.authorization));
    return handle(call);
  });
}

export function tokenRoute(spec: string, handle: (call: TokenCall) => Reply): Route {
  return openRoute(spec, (call) => {
    return handle({ ...call, token: checkToken(call.world, credentialOf(call.headers.authorization)) });
  });
}

/** GitHub answers a former name with a redirect, which every client follows; this goes straight there. */
export function repositoryNamed({ repositories }: World, owner: string, name: string): Repository {
  const isWanted = (fullName: string): boolean => fullName.toLowerCase() === `${owner}/${name}`.toLowerCase();
  return found(
    repositories.find(({ fullName }) => isWanted(fullName)) ??
      repositories.find(({ formerNames }) => formerNames.some(isWanted)),
  );
}

/** A route below `/repos/{owner}/{repo}`, for a token with the permission `needed`. */
export function repositoryRoute(spec: string, needed: string, handle: (call: RepositoryCall) => Reply): Route {
  return tokenRoute(spec.replace(' ', ' /repos/{owner}/{repo}').replace(/\/$/, ''), (call) => {
    const repository = repositoryNamed(call.world, call.param('owner'), call.param('repo'));
    checkAccess(call.token, repository, needed);
    return handle({ ...call, repository, user: botLogin(call.world) });
  });
}

/** Null where no route matches. */
export function dispatch(routes: Route[], method: string, path: string, call: Omit<Call, 'param'>): Reply | null {
  for (const route of routes) {
    const match = route.method === method ? route.pattern.exec(path) : null;
    if (!match) continue;
    try {
      return route.handle({ ...call, param: (name) => decodeURIComponent(match.groups?.[name] ?? '') });
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    }
  }
  return null;
}
