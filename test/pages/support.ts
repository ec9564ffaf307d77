import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { afterAll } from 'vitest';
import { createPagesHandler } from '../../src/pages/handler.ts';
import { SIGN_IN_PATH } from '../../src/pages/sign-in.ts';
import { newRunId } from '../../src/runs/run-id.ts';
import { openTrace } from '../../src/runs/trace.ts';
import { startServer } from '../../src/server/server.ts';

export const TOKEN = 'the-operators-token';
export const AS_OPERATOR = { authorization: `Bearer ${TOKEN}` };
export const BROWSER = ['/usr/bin/chromium', '/usr/bin/google-chrome'].find((file) => existsSync(file));

const stops = [];
afterAll(() => Promise.all(stops.map((stop) => stop())));

/** The pages of an App that `startApp` made. */
export async function servePages({ github, context }, options) {
  const { app, state, log, services } = context;
  const { clientId, clientSecret } = github.oauth;
  const signInClient = { apiUrl: github.apiUrl, clientId, clientSecret };
  const handler = createPagesHandler({
    store: services.store,
    state,
    app,
    log,
    operatorToken: TOKEN,
    signInClient,
    ...options,
  });
  const server = await startServer({ host: '127.0.0.1', port: 0, handlers: [handler], log });
  signInClient.callbackUrl = server.url + SIGN_IN_PATH;
  github.oauth.callbackUrls.push(signInClient.callbackUrl);
  stops.push(server.close);
  return server.url;
}

export async function record(store, bodies, runId = newRunId()) {
  const trace = await openTrace(store, runId);
  for (const body of bodies) await trace.append(body);
  return trace;
}

export async function launchBrowser() {
  const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  const browser = await chromium.launch({ executablePath: BROWSER, args });
  stops.push(() => browser.close());
  return browser;
}

/** Follows redirects and keeps cookies, as a browser would. */
export function visitor() {
  const cookies = new Map();
  return async function get(url) {
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(url, { redirect: 'manual', headers: { cookie } });
    for (const set of response.headers.getSetCookie()) cookies.set(...set.split(';')[0].split('='));
    const next = response.headers.get('location');
    return next ? get(new URL(next, url)) : { status: response.status, text: await response.text(), url: String(url) };
  };
}
