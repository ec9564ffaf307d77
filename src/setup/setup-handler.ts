import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { messageOf } from '../domain/errors.ts';
import { notice, sendPage } from '../pages/document.ts';
import { matchesSecret } from '../server/secret.ts';
import { pathOf, type RequestHandler } from '../server/server.ts';
import { type Choices, choicesSchema, convertCode, manifestOf, registrationUrl } from './manifest.ts';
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

  function serveForm(query: URLSearchParams, host: string, response: ServerResponse): true {
    if (!query.has('url')) return sendPage(response, 200, choicesPage(suggested, []));
    const given = { ...suggested, ...Object.fromEntries(query) };
    const { data: choices, error } = choicesSchema.safeParse(given);
    const faults = error?.issues.map((issue) => issue.message) ?? [];
    if (!choices) return sendPage(response, 400, choicesPage(given, faults));
    // The browser knows best how it reaches this server, which may be through a forwarded port.
    const manifest = manifestOf(choices, `http://${host}${CALLBACK_PATH}`);
    return sendPage(response, 200, confirmationPage(manifest, registrationUrl(apiUrl, choices.organisation, state)));
  }

  async function finish(code: string, response: ServerResponse): Promise<true> {
    try {
      // Kept, so that a reload can save what a full disk refused.
      app ??= await convertCode(apiUrl, code);
      await saveCredentials(dataFolder, app.credentials);
    } catch (error) {
      const remedy = app
        ? 'Mend that and reload this page.'
        : 'Reload this page, or start again from the link in the terminal.';
      return sendPage(response, 502, notice('The credentials were not saved', `${messageOf(error)}. ${remedy}`));
    }
    sendPage(response.setHeader('connection', 'close'), 200, donePage(app.installUrl));
    onCreated(app.credentials, app.installUrl);
    return true;
  }

  const handler: RequestHandler = (request, response) => {
    const query = new URLSearchParams(request.url?.split('?')[1]);
    if (matchesSecret(pathOf(request), path)) return serveForm(query, request.headers.host ?? '', response);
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
