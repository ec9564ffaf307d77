import type { Page } from '../pages/document.ts';
import { externalLink, html } from '../pages/html.ts';
import { bullets } from '../pages/parts.ts';
import type { Choices } from './choices.ts';
import type { Manifest } from './manifest.ts';

const TITLE = 'Create your GitHub App';

export function choicesPage(
  { name, organisation, url, sameNetwork }: Choices,
  faults: string[],
  enterprise: boolean,
): Page {
  return {
    title: TITLE,
    formTargets: "'self'",
    tellsAddress: true,
    body: html`<h1>${TITLE}</h1>${faults.map((fault) => html`<p class="panel" data-tone="bad" role="alert">${fault}</p>`)}<form>
<label>Public address <span class="muted">at which GitHub can reach this server, or a tunnel to it</span>
<input name="url" type="url" required placeholder="https://agent-fix.example.com" value="${url}"></label>
${enterprise && html`<label><input name="sameNetwork" type="checkbox" ${sameNetwork && html`checked`}> The Enterprise Server reaches it over a private network</label>`}
<label>Organisation <span class="muted">that will own it; leave empty for your own account</span>
<input name="organisation" value="${organisation}"></label>
<label>Name <span class="muted">which must be unique on GitHub</span><input name="name" required maxlength="34" value="${name}"></label>
<button>Continue</button></form>`,
  };
}

export function confirmationPage(manifest: Manifest, target: string): Page {
  const permissions = Object.entries(manifest.default_permissions).map(
    ([name, level]) => html`<code>${name}</code>: ${level}`,
  );
  return {
    title: TITLE,
    // GitHub may send the form on to a company's own sign-in page.
    formTargets: 'http: https:',
    body: html`<h1>${TITLE}</h1><p>${manifest.name} will ask for these permissions:</p>${bullets(permissions)}
<form method="post" action="${target}"><input type="hidden" name="manifest" value="${JSON.stringify(manifest)}">
<button>Create it on ${new URL(target).host}</button></form>`,
  };
}

export function donePage(installUrl: string): Page {
  return {
    title: 'The App exists',
    body: html`<h1>The App exists</h1><p>${externalLink(installUrl, 'Install it on your repositories')}, then label an issue <code>agent-fix</code>.</p>`,
  };
}
