import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { packageFile } from '../domain/package-file.ts';
import { type Content, html } from './html.ts';

export interface Page {
  title: string;
  body: Content;
  /** Set while the content may still change: the page then keeps itself up to date. */
  live?: boolean;
  /** Where the page's forms may go, as a Content Security Policy source list. */
  formTargets?: string;
  /** The page's own form tells the server at which address the browser sees it. */
  tellsAddress?: boolean;
}

const STYLE = readFileSync(packageFile('src/pages/assets/style.css'), 'utf8');
const MORPH_SCRIPT = readFileSync(createRequire(import.meta.url).resolve('idiomorph/dist/idiomorph.min.js'), 'utf8');
const LIVE_SCRIPT = readFileSync(packageFile('src/pages/assets/live.js'), 'utf8');
const OUTAGE =
  '<p id="outage" class="warn" role="status" hidden>The server does not answer, so this may be out of date. Trying again…</p>';

function hashSource(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

function policyOf({ live, formTargets = "'none'" }: Page): string {
  const scripts = live ? `; script-src ${hashSource(MORPH_SCRIPT)} ${hashSource(LIVE_SCRIPT)}; connect-src 'self'` : '';
  return `default-src 'none'; base-uri 'none'; form-action ${formTargets}; style-src ${hashSource(STYLE)}${scripts}`;
}

function referrerPolicyOf({ tellsAddress }: Page): string {
  return tellsAddress ? 'same-origin' : 'no-referrer';
}

/** One file that loads nothing else. It carries its own policy, which so holds when it is opened from disk. */
export function renderDocument(page: Page): string {
  const head = html`<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policyOf(page)}">
<meta name="referrer" content="${referrerPolicyOf(page)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${page.title} · agent-fix</title>`;
  const main = html`<main data-live="${String(page.live ?? false)}">${page.body}</main>`;
  const script = page.live
    ? `${OUTAGE}<script>${MORPH_SCRIPT}</script><script type="module">${LIVE_SCRIPT}</script>`
    : '';
  return `<!doctype html>\n<html lang="en"><head>${head.text}<style>${STYLE}</style></head><body>${main.text}${script}</body></html>\n`;
}

export function sendPage(response: ServerResponse, status: number, page: Page): true {
  response.writeHead(status, {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': `${policyOf(page)}; frame-ancestors 'none'`,
    'referrer-policy': referrerPolicyOf(page),
    'x-content-type-options': 'nosniff',
    'x-robots-tag': 'noindex',
    'cache-control': 'no-store',
  });
  response.end(renderDocument(page));
  return true;
}

export function notice(title: string, text: Content, more?: Content): Page {
  return { title, body: html`<h1>${title}</h1><p>${text}</p>${more}` };
}
