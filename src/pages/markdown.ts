import markdownIt from 'markdown-it';
import { type Content, type Html, html } from './html.ts';
import { block, diff } from './parts.ts';

type Token = ReturnType<typeof parser.parse>[number];

export interface MarkdownOptions {
  /** The repository, for `#12`. */
  webUrl?: string;
  /** Shows what is folded. */
  open?: boolean;
}

const parser = markdownIt({ html: true });
const FOLD = /^<details(?: open)?>\s*<summary>([^<]*)<\/summary>$/;

/** Our reports use HTML only to fold. Any other is shown as text. */
function rawTag(text: string, { open }: MarkdownOptions): Content {
  const summary = FOLD.exec(text)?.[1];
  if (summary !== undefined) return html`<details ${open && html`open`}><summary>${summary}</summary>`;
  if (text === '</details>') return html`</details>`;
  return /^<(\/?sub|!--.*--)>$/.test(text) ? null : text;
}

function withReferences(text: string, { webUrl }: MarkdownOptions): Content {
  if (!webUrl || !/^https?:\/\//.test(webUrl)) return text;
  return text
    .split(/(?<![\w&])#(\d+)\b/)
    .map((piece, index) => (index % 2 ? html`<a href="${webUrl}/issues/${piece}">#${piece}</a>` : piece));
}

function render(token: Token, options: MarkdownOptions): Content {
  const { type, tag, content, children, nesting, hidden, info } = token;
  if (children) return children.map((child) => render(child, options));
  if (type === 'fence' || type === 'code_block') {
    // The page has the patch below, and need not show it twice.
    return info === 'diff' ? html`<details><summary>As posted</summary>${diff(content)}</details>` : block(content);
  }
  if (type === 'code_inline') return html`<code>${content}</code>`;
  if (type === 'html_block' || type === 'html_inline') return rawTag(content.trim(), options);
  if (type === 'softbreak' || type === 'hardbreak') return ' ';
  if (type === 'link_open') {
    const url = String(token.attrGet('href'));
    return /^https?:\/\//.test(url) ? html`<a href="${url}">` : html`<a>`;
  }
  if (nesting === 0) return withReferences(content, options);
  return !hidden && html`<${nesting < 0 && '/'}${/^h\d$/.test(tag) ? 'h3' : tag}>`;
}

/** A report as GitHub would show it. A trace may be anybody's, so only the parser's own tags become markup. */
export function markdown(text: string, options: MarkdownOptions = {}): Html {
  return html`<div class="prose">${parser.parse(text, {}).map((token) => render(token, options))}</div>`;
}
