import { createHash, randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { parse, serialize } from 'cookie';
import type { Redis } from 'ioredis';
import { messageOf } from '../domain/errors.ts';
import { scrubSecrets } from '../domain/scrub.ts';
import { authorizeUrl, identify, type Person, personSchema, type SignInClient } from '../github/sign-in.ts';
import { keyOf } from '../queue/connection.ts';
import { matchesSecret } from '../server/secret.ts';
import { pathOf, queryOf, type RequestHandler, redirect } from '../server/server.ts';
import { notice, sendPage } from './document.ts';

/** Where a sign-in starts, and also the App's callback address. */
export const SIGN_IN_PATH = '/sign-in';

const SESSION = 'agent-fix-session';
const PENDING = 'agent-fix-sign-in';
const SESSION_SECONDS = 8 * 3600;
const PENDING_SECONDS = 600;
/** Only our own pages, so that a link cannot send a person elsewhere in our name. */
const OWN_PAGE = /^(runs|ci)\/[\w-]+(\.patch)?$/;

export interface SignIn {
  handler: RequestHandler;
  personOf(request: IncomingMessage): Promise<Person | null>;
}

function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

function cookieOf(request: IncomingMessage, name: string): string {
  return parse(request.headers.cookie ?? '')[name] ?? '';
}

/** Redis holds a digest, so that a copy of its data signs nobody in. */
function sessionKey(secret: string): string {
  return keyOf('session', createHash('sha256').update(secret).digest('hex'));
}

/** Sign-in with GitHub. It tells who a person is; what they may read is asked anew for each page. */
export function createSignIn(client: SignInClient, redis: Redis): SignIn {
  function setCookie(response: ServerResponse, name: string, value: string, maxAge: number): void {
    const secure = client.callbackUrl?.startsWith('https:') || response.req.headers['x-forwarded-proto'] === 'https';
    const options = { maxAge, secure, httpOnly: true, sameSite: 'lax' } as const;
    response.appendHeader('set-cookie', serialize(name, value, options));
  }

  function begin(next: string, response: ServerResponse): true {
    const [state, verifier] = [newSecret(), newSecret()];
    setCookie(response, PENDING, `${state} ${verifier} ${next}`, PENDING_SECONDS);
    return redirect(response, authorizeUrl(client, state, verifier));
  }

  async function finish(request: IncomingMessage, response: ServerResponse): Promise<true> {
    const query = queryOf(request);
    const [state = '', verifier = '', next = ''] = cookieOf(request, PENDING).split(' ');
    const refuse = (status: number, why: string): true =>
      sendPage(response, status, notice('You are not signed in', `${why} Open the run's link again to start over.`));
    if (!OWN_PAGE.test(next) || !matchesSecret(query.get('state') ?? '', state)) {
      return refuse(403, 'This sign-in began in another browser, at another address, or over ten minutes ago.');
    }
    setCookie(response, PENDING, '', 0);
    const code = query.get('code');
    if (!code) return refuse(403, `GitHub said: ${query.get('error_description') ?? 'no.'}`);
    const person = await identify(client, code, verifier).catch((error: unknown) => scrubSecrets(messageOf(error)));
    if (typeof person === 'string') return refuse(502, `GitHub did not confirm it: ${person}`);
    const secret = newSecret();
    await redis.set(sessionKey(secret), JSON.stringify(person), 'EX', SESSION_SECONDS);
    setCookie(response, SESSION, secret, SESSION_SECONDS);
    return redirect(response, next);
  }

  return {
    handler(request: IncomingMessage, response: ServerResponse): boolean | Promise<boolean> {
      if (pathOf(request) !== SIGN_IN_PATH) return false;
      const next = queryOf(request).get('next') ?? '';
      return OWN_PAGE.test(next) ? begin(next, response) : finish(request, response);
    },

    async personOf(request: IncomingMessage): Promise<Person | null> {
      const secret = cookieOf(request, SESSION);
      const stored = secret && (await redis.get(sessionKey(secret)));
      return stored ? personSchema.parse(JSON.parse(stored)) : null;
    },
  };
}
