import { stripVTControlCharacters } from 'node:util';
import { scrubSecrets } from './scrub.ts';

const WORD_JOINER = '\u2060';
const CLOSING_KEYWORD = /\b(clos|fix|resolv)(?=(?:e|es|ed)?\W{1,5}(?:[\w./-]{0,200}#\d|GH-\d|https?:))/gi;
const SKIPS_CI = /\[(?=(?:skip|no)\s+(?:ci|actions)\]|(?:ci|actions)\s+skip\])|\bskip(?=-checks:)/gi;
const INVISIBLE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;
/** A code span as the writer meant it, or a word that GitHub would turn into a mention, a reference or a link. */
const SPAN_OR_ACTIVE_WORD =
  /`([^`]+)`|((?:https?:\/\/|www\.)[^\s`]*[^\s`.,;:)]|(?:(?<![\w./-])[\w./-]+)?@[\w/-]+(?:\.[\w/-]+)*|#\d+|\bGH-\d+)/gi;

/**
 * Breaks what acts even inside code: closing keywords and orders to skip CI, once a squash makes them a commit
 * message, and our markers. Secrets are masked here too, before any escaping can hide them.
 */
export function defuse(text: string): string {
  return scrubSecrets(stripVTControlCharacters(text).replace(INVISIBLE, ''))
    .replace(CLOSING_KEYWORD, (stem) => stem.slice(0, 1) + WORD_JOINER + stem.slice(1))
    .replace(SKIPS_CI, `$&${WORD_JOINER}`)
    .replaceAll('<!--', `<${WORD_JOINER}!--`);
}

function fenceFor(text: string, shortest: number): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  return '`'.repeat(Math.max(shortest, longestRun + 1));
}

export function codeSpan(text: string): string {
  const content = defuse(text).replace(/\s+/g, ' ').trim() || ' ';
  const fence = fenceFor(content, 1);
  const padding = fence.length > 1 ? ' ' : '';
  return fence + padding + content + padding + fence;
}

export function codeBlock(text: string, language = 'text'): string {
  const content = defuse(text).trimEnd();
  const fence = fenceFor(content, 3);
  return `${fence}${language}\n${content}\n${fence}`;
}

function escapeProse(text: string): string {
  return text
    .replace(/[\\`*[\]~|$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;');
}

/** Renders untrusted text as one line of prose. Its code spans stay; no mention, link, image or HTML takes effect. */
export function inert(text: string): string {
  const line = defuse(text).replace(/\s+/g, ' ').trim();
  let result = '';
  let end = 0;
  for (const match of line.matchAll(SPAN_OR_ACTIVE_WORD)) {
    // Two spans that touch would share their backticks and come undone.
    result += escapeProse(line.slice(end, match.index));
    result += (result.endsWith('`') ? ' ' : '') + codeSpan(match[1] ?? match[0]);
    end = match.index + match[0].length;
  }
  const rest = escapeProse(line.slice(end));
  return (result + rest).replace(/^[#>+-]/, '\\$&').replace(/^(\d+)([.)](?: |$))/, '$1\\$2');
}

/** Renders untrusted text as a title or commit subject, where Markdown has no effect but mentions do. */
export function inertTitle(text: string): string {
  return defuse(text)
    .replace(/[@#](?=\w)/g, `$&${WORD_JOINER}`)
    .replace(/\s+/g, ' ')
    .trim();
}
