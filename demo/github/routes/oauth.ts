import { createHash, randomBytes } from 'node:crypto';
import { z } from 'zod';
import { credentialOf } from '../auth.ts';
import { userJson } from '../json/accounts.ts';
import { found, ok, parseRequest, Refusal, type Reply } from '../reply.ts';
import { type Call, openRoute, type Route } from '../router.ts';

/** The App's side of sign-in, and the person at the browser. */
export interface OAuth {
  clientId: string;
  clientSecret: string;
  callbackUrls: string[];
  /** Who is signed in to GitHub and agrees at once. Null declines. */
  user: string | null;
}

const CODE_MS = 600_000;
const exchangeSchema = z.object({
  client_id: z.string(),
  client_secret: z.string(),
  code: z.string(),
  code_verifier: z.string().default(''),
});

export function newOAuth(): OAuth {
  return {
    clientId: 'Iv1.stand-in',
    clientSecret: randomBytes(20).toString('hex'),
    callbackUrls: [],
    user: 'maintainer',
  };
}

/** GitHub's web application flow, and a repository's front page as a stranger gets it. These go after all others. */
export function oauthRoutes(oauth: OAuth): Route[] {
  const codes = new Map<string, { user: string; challenge: string | null; expiresAt: number }>();
  const tokens = new Map<string, string>();

  function authorize({ world, url: { searchParams: query } }: Call): Reply {
    if (query.get('client_id') !== oauth.clientId) throw new Refusal(404, 'Not Found');
    const callback = query.get('redirect_uri') ?? oauth.callbackUrls[0];
    if (!callback || !oauth.callbackUrls.includes(callback)) {
      throw new Refusal(400, 'The redirect_uri is not associated with this application.');
    }
    const code = randomBytes(10).toString('hex');
    const { user } = oauth;
    if (user) codes.set(code, { user, challenge: query.get('code_challenge'), expiresAt: world.now() + CODE_MS });
    const answer = new URLSearchParams(
      user ? { code } : { error: 'access_denied', error_description: 'The user declined.' },
    );
    answer.set('state', query.get('state') ?? '');
    return { status: 302, headers: { location: `${callback}?${answer}` } };
  }

  /** GitHub refuses with status 200 here. */
  function exchange({ world, body }: Call): Reply {
    const given = parseRequest(exchangeSchema, body);
    if (given.client_id !== oauth.clientId || given.client_secret !== oauth.clientSecret) {
      return ok({ error: 'incorrect_client_credentials', error_description: 'The client id or secret is wrong.' });
    }
    const grant = codes.get(given.code);
    codes.delete(given.code);
    const challenge = createHash('sha256').update(given.code_verifier).digest('base64url');
    if (!grant || grant.expiresAt < world.now() || (grant.challenge ?? challenge) !== challenge) {
      return ok({ error: 'bad_verification_code', error_description: 'The code is wrong or has expired.' });
    }
    const token = `ghu_${randomBytes(18).toString('hex')}`;
    tokens.set(token, grant.user);
    return ok({ access_token: token, token_type: 'bearer', scope: '', expires_in: 28_800 });
  }

  function currentUser({ world, headers }: Call): Reply {
    const login = tokens.get(credentialOf(headers.authorization));
    if (!login) throw new Refusal(401, 'Bad credentials');
    const since = '2020-01-01T00:00:00Z';
    const unset = { name: null, company: null, blog: null, location: null, email: null, hireable: null, bio: null };
    const counts = { public_repos: 0, public_gists: 0, followers: 0, following: 0 };
    return ok({ ...userJson(world, login), ...unset, ...counts, created_at: since, updated_at: since });
  }

  function frontPage({ world, url }: Call): Reply {
    const open = world.repositories.find(
      (repository) => `/${repository.fullName}` === url.pathname && !repository.private,
    );
    return { status: 200, raw: found(open).fullName };
  }

  return [
    openRoute('GET /login/oauth/authorize', authorize),
    openRoute('POST /login/oauth/access_token', exchange),
    openRoute('GET /user', currentUser),
    openRoute('GET /{owner}/{repo}', frontPage),
  ];
}
