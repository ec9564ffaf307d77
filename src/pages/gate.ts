import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Person } from '../github/sign-in.ts';
import { matchesSecret } from '../server/secret.ts';
import { pathOf, queryOf } from '../server/server.ts';
import type { Access, AccessOf, Origin } from './access.ts';
import { notice, type Page, sendPage } from './document.ts';
import { html } from './html.ts';
import type { SignIn } from './sign-in.ts';

export interface GateOptions {
  /** Without one, the operator's pages are off. */
  operatorToken: string | undefined;
  /** Absent when the App's client secret is not known. */
  signIn: SignIn | undefined;
  accessOf: AccessOf;
}

/** Each `admits…` either returns true, or has answered the request with the way in. */
export interface Gate {
  isOperator(request: IncomingMessage): boolean;
  admitsOperator(request: IncomingMessage, response: ServerResponse): boolean;
  admitsTo(
    origin: Origin | null,
    need: 'read' | 'write',
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<boolean>;
}

/** A bearer token, or the password that a browser asks for. Neither ends up in an address or a log. */
function tokenOf({ headers }: IncomingMessage): string {
  const [, scheme = '', value = ''] = /^(\S+) (.*)$/.exec(headers.authorization ?? '') ?? [];
  if (scheme.toLowerCase() !== 'basic') return value;
  return Buffer.from(value, 'base64')
    .toString()
    .replace(/^[^:]*:/, '');
}

export function createGate({ operatorToken, signIn, accessOf }: GateOptions): Gate {
  function isOperator(request: IncomingMessage): boolean {
    return operatorToken !== undefined && matchesSecret(tokenOf(request), operatorToken);
  }

  function admitsOperator(request: IncomingMessage, response: ServerResponse): boolean {
    if (isOperator(request)) return true;
    if (operatorToken) {
      response.setHeader('www-authenticate', 'Basic realm="agent-fix", charset="UTF-8"');
      sendPage(response, 401, notice('Sign in', "Give any user name, and the operator's token as the password."));
    } else {
      sendPage(response, 403, notice("The operator's pages are off", 'Set AGENT_FIX_OPERATOR_TOKEN to turn them on.'));
    }
    return false;
  }

  /** It names no repository, which a stranger is not to learn. */
  function refusal(access: Access, person: Person | null, path: string): [status: number, Page] {
    const asOperator = operatorToken
      ? html`<p class="muted"><a href="?operator">Use the operator's token</a></p>`
      : html`<p class="muted">The operator can open it after setting <code>AGENT_FIX_OPERATOR_TOKEN</code>.</p>`;
    if (access === 'closed') {
      const why = "The App is not installed on this page's repository, or no longer is.";
      return [410, notice('This page is closed', why, asOperator)];
    }
    const need =
      access === 'read'
        ? 'Some lines of this patch look like a secret, so it is only for people who can write to its repository.'
        : 'This page is only for people who can read its repository on GitHub.';
    const way = signIn
      ? html`<p><a class="button" href="../sign-in?next=${path.slice(1)}">Sign in with GitHub</a></p>`
      : html`<p>Sign-in with GitHub is not set up here. The operator turns it on with <code>GITHUB_CLIENT_ID</code> and <code>GITHUB_CLIENT_SECRET</code>.</p>`;
    return person
      ? [403, notice('You have no access', `${need} You are signed in as ${person.login}.`, [way, asOperator])]
      : [401, notice('Sign in to go on', need, [way, asOperator])];
  }

  return {
    isOperator,
    admitsOperator,
    async admitsTo(origin, need, request, response): Promise<boolean> {
      if (isOperator(request) || queryOf(request).has('operator')) return admitsOperator(request, response);
      const person = (await signIn?.personOf(request)) ?? null;
      const access = origin ? await accessOf(origin, person) : 'none';
      if (access === 'write' || access === need) return true;
      sendPage(response, ...refusal(access, person, pathOf(request)));
      return false;
    },
  };
}
