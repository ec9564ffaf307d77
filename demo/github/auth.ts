import { randomBytes, verify } from 'node:crypto';
import { z } from 'zod';
import { Refusal } from './reply.ts';
import type { Permissions, Repository, Token, World } from './world.ts';

const HOUR_MS = 3_600_000;
const LONGEST_JWT_SECONDS = 600;
const claimsSchema = z.object({ iss: z.coerce.string(), iat: z.int(), exp: z.int() });

export function credentialOf(authorization = ''): string {
  const [scheme = '', value = ''] = authorization.split(' ');
  if (scheme.toLowerCase() !== 'basic') return value;
  return Buffer.from(value, 'base64')
    .toString()
    .replace(/^[^:]*:/, '');
}

/** A JWT is checked against the real clock, which is the one that the App signs it by. */
export function checkAppJwt({ app }: World, jwt: string): void {
  const [header, payload = '', signature = ''] = jwt.split('.');
  const signed = verify(
    'sha256',
    Buffer.from(`${header}.${payload}`),
    app.privateKey,
    Buffer.from(signature, 'base64url'),
  );
  const claims = signed && claimsSchema.safeParse(JSON.parse(Buffer.from(payload, 'base64url').toString())).data;
  if (!claims) throw new Refusal(401, 'A JSON web token could not be decoded');
  if (claims.iss !== String(app.id)) throw new Refusal(404, 'Integration not found');
  const secondsLeft = claims.exp - Date.now() / 1000;
  if (secondsLeft > LONGEST_JWT_SECONDS)
    throw new Refusal(401, "'Expiration time' claim ('exp') is too far in the future");
  if (secondsLeft <= 0) {
    throw new Refusal(
      401,
      "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires",
    );
  }
}

export function issueToken(world: World, grant: Omit<Token, 'expiresAt'>): [string, Token] {
  const secret = `ghs_${randomBytes(18).toString('hex')}`;
  const token = { ...grant, expiresAt: world.now() + HOUR_MS };
  world.tokens.set(secret, token);
  return [secret, token];
}

export function checkToken(world: World, secret: string): Token {
  const token = world.tokens.get(secret);
  const installed = world.installations.some(({ id }) => id === token?.installationId);
  if (token && installed && token.expiresAt > world.now()) return token;
  throw new Refusal(401, secret ? 'Bad credentials' : 'Requires authentication');
}

export function covers(token: Token, repository: Repository): boolean {
  return repository.installation?.id === token.installationId && (token.repositoryIds?.includes(repository.id) ?? true);
}

/** `needed` is written as in GitHub's `X-Accepted-GitHub-Permissions`: `issues=write; pull_requests=write`. */
export function grants(permissions: Permissions, needed: string): boolean {
  return needed.split('; ').some((alternative) => {
    const [name = '', level] = alternative.split('=');
    return name === 'metadata' || permissions[name] === 'write' || permissions[name] === level;
  });
}

export function checkAccess(token: Token, repository: Repository, needed: string): void {
  const writes = needed.includes('write');
  if (!covers(token, repository) && repository.private) throw new Refusal(404, 'Not Found');
  if (covers(token, repository) ? !grants(token.permissions, needed) : writes) {
    const headers = { 'x-accepted-github-permissions': needed };
    throw new Refusal(403, 'Resource not accessible by integration', { headers });
  }
  if (writes && repository.archived) throw new Refusal(403, 'Repository was archived so is read-only.');
}
