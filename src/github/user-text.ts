import { clip } from '../domain/text.ts';

/** Three times what GitHub lets a person write in one issue or comment. */
export const MAX_USER_TEXT = 200_000;

const CODE = /^ {0,3}```[\s\S]*?^ {0,3}```|`[^`\n]+`/;
const COMMENT = /<!--[\s\S]*?-->|^<!--[\s\S]*/;
/** Shown as text. Taking all that follows keeps each later opening from searching the text for an end again. */
const UNCLOSED = /<!--[\s\S]*?(?=^<!--|(?![\s\S]))/;
/** Whichever starts first wins, as on the page: code shows a comment, and a comment hides code. */
const CODE_OR_COMMENT = new RegExp(`(${CODE.source})|${COMMENT.source}|(${UNCLOSED.source})`, 'gm');
/** Zero-width spaces, direction overrides and tag characters. Joiners stay: scripts and emoji need them. */
const INVISIBLE = /[\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;
const IMAGE = /!\[[^\]\n]*\]\([^)\n]*\)|<img\b[^<>]*>/gi;

/** What the maintainer saw on the page, so that nothing hidden from them reaches the model. */
export function visibleText(markdown: string): string {
  const text = clip(markdown, MAX_USER_TEXT).replaceAll('\r\n', '\n');
  return text.replace(CODE_OR_COMMENT, '$1$2').replace(INVISIBLE, '').trim();
}

export function issueText({ title, body }: { title?: string; body?: string | null }): string {
  return visibleText(`${title ?? ''}\n\n${body ?? ''}`);
}

/** Whether everything below the issue's title is pictures, or a form's empty headings around them. */
export function isOnlyImages(text: string): boolean {
  const body = text.split('\n').slice(1).join('\n');
  const words = body.replace(IMAGE, '');
  return words !== body && words.replace(/^#+ .*$|_No response_/gm, '').trim() === '';
}
