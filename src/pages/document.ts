import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { packageFile } from '../domain/package-file.ts';
import { type Content, html } from './html.ts';

export interface Page {
  title: string;
  body: Content;
  /** Set while the content may still change: the page then keeps itself up to date. */
  live?: boolean;
  /** Where the page's forms may go, as a Content Security Policy source list. */
  formTargets?: string;
}

const STYLE = readFileSync(packageFile('src/pages/assets/style.css'), 'utf8');
const LIVE_SCRIPT = readFileSync(packageFile('src/pages/assets/live.js'), 'utf8');

function hashSource(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

function policyOf({ live, formTargets = "'none'" }: Page): string {
  const scripts = live ? `; script-src ${hashSource(LIVE_SCRIPT)}; connect-src 'self'` : '';
  return `default-src 'none'; base-uri 'none'; form-action ${formTargets}; style-src ${hashSource(STYLE)}${scripts}`;
}

/** One file that loads nothing else. It carries its own policy, which so holds when it is opened from disk. */
export function renderDocument(page: Page): string {
  const head = html`<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policyOf(page)}">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${page.title} · agent-fix</title>`;
  const main = html`<main data-live="${String(page.live ?? false)}">${page.body}</main>`;
  const script = page.live ? `<script type="module">${LIVE_SCRIPT}</script>` : '';
  return `<!doctype html>\n<html lang="en"><head>${head.text}<style>${STYLE}</style></head><body>${main.text}${script}</body></html>\n`;
}

export function sendPage(response: ServerResponse, status: number, page: Page): true {
  response.writeHead(status, {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': `${policyOf(page)}; frame-ancestors 'none'`,
    'referrer-policy': 'no-referrer',
    'x-content-type-options': 'nosniff',
    'x-robots-tag': 'noindex',
    'cache-control': 'no-store',
  });
  response.end(renderDocument(page));
  return true;
}

export function notice(title: string, text: Content): Page {
  return { title, body: html`<h1>${title}</h1><p>${text}</p>` };
}
