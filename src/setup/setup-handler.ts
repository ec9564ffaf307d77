import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { messageOf } from '../domain/errors.ts';
import { notice, sendPage } from '../pages/document.ts';
import { matchesSecret } from '../server/secret.ts';
import { pathOf, queryOf, type RequestHandler } from '../server/server.ts';
import { type Choices, choicesSchema, isEnterpriseServer } from './choices.ts';
import { convertCode, manifestOf, registrationUrl } from './manifest.ts';
import { type SavedCredentials, saveCredentials } from './saved-credentials.ts';
import { choicesPage, confirmationPage, donePage } from './setup-pages.ts';

export interface SetupOptions {
  apiUrl: string;
  dataFolder: string;
  /** What the form starts with. */
  suggested: Choices;
  onCreated(credentials: SavedCredentials, installUrl: string): void;
}

const CALLBACK_PATH = '/setup/created';

/**
 * The address at which this browser reaches the server, to which GitHub must send it back. Behind a proxy, neither the
 * scheme nor the host of the request need be that, so the browser's own word counts first.
 */
function addressSeenBy({ headers }: IncomingMessage, formPath: string, publicUrl: string): string {
  const form = headers.referer?.split('?')[0];
  if (form?.endsWith(formPath)) return form.slice(0, -formPath.length);
  const proxied = ['forwarded', 'x-forwarded-for', 'x-forwarded-host', 'x-forwarded-proto'].some(
    (name) => name in headers,
  );
  if (!proxied && headers.host !== new URL(publicUrl).host) return `http://${headers.host}`;
  return publicUrl;
}

/**
 * GitHub's manifest flow. Whoever completes it decides which App this server obeys, so the form is at an unguessable
 * `path`, and GitHub's answer counts only with the `state` that the form sent.
 */
export function createSetupHandler({ apiUrl, dataFolder, suggested, onCreated }: SetupOptions): {
  path: string;
  handler: RequestHandler;
} {
  const path = `/setup/${randomBytes(16).toString('hex')}`;
  const state = randomBytes(16).toString('hex');
  let app: Awaited<ReturnType<typeof convertCode>> | undefined;
  let publicUrl: string | undefined;

  function serveForm(request: IncomingMessage, response: ServerResponse): true {
    const query = queryOf(request);
    const enterprise = isEnterpriseServer(apiUrl);
    if (!query.has('url')) return sendPage(response, 200, choicesPage(suggested, [], enterprise));
    const given = { ...suggested, ...Object.fromEntries(query), sameNetwork: enterprise && query.has('sameNetwork') };
    const { data: choices, error } = choicesSchema.safeParse(given);
    const faults = error?.issues.map((issue) => issue.message) ?? [];
    if (!choices) return sendPage(response, 400, choicesPage(given, faults, enterprise));
    publicUrl = choices.url;
    const manifest = manifestOf(choices, addressSeenBy(request, path, choices.url) + CALLBACK_PATH);
    return sendPage(response, 200, confirmationPage(manifest, registrationUrl(apiUrl, choices.organisation, state)));
  }

  async function finish(code: string, response: ServerResponse): Promise<true> {
    try {
      // Kept, so that a reload can save what a full disk refused.
      app ??= await convertCode(apiUrl, code);
      app.credentials.publicUrl = publicUrl;
      await saveCredentials(dataFolder, app.credentials);
    } catch (error) {
      const remedy = app
        ? 'Fix that and reload this page.'
        : 'Reload this page, or start again from the link in the terminal.';
      return sendPage(response, 502, notice('The credentials were not saved', `${messageOf(error)}. ${remedy}`));
    }
    sendPage(response.setHeader('connection', 'close'), 200, donePage(app.installUrl));
    onCreated(app.credentials, app.installUrl);
    return true;
  }

  const handler: RequestHandler = (request, response) => {
    const query = queryOf(request);
    if (matchesSecret(pathOf(request), path)) return serveForm(request, response);
    if (pathOf(request) !== CALLBACK_PATH) {
      return sendPage(
        response,
        503,
        notice('agent-fix is not set up yet', 'Open the link that it printed when it started.'),
      );
    }
    if (matchesSecret(query.get('state') ?? '', state)) return finish(query.get('code') ?? '', response);
    return sendPage(
      response,
      403,
      notice('This answer belongs to another set-up', 'Start again from the link in the terminal.'),
    );
  };
  return { path, handler };
}
