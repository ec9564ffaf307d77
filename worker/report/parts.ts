import { codeSpan, defuse, inert } from '../../src/domain/markdown.ts';
import { scrub } from '../../src/domain/scrub.ts';
import { oneLine } from '../../src/domain/text.ts';

export function paragraphs(...blocks: (string | false | null | undefined)[]): string {
  return blocks.filter(Boolean).join('\n\n');
}

export function section(heading: string, body: string): string {
  return body && `### ${heading}\n\n${body}`;
}

export function folded(summary: string, body: string): string {
  return body && `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

/** Untrusted text as prose. Masking comes first: escaping would hide an address from it, and a mask could open a link. */
export function prose(text: string, limit = Infinity): string {
  return inert(scrub(oneLine(defuse(text), limit)));
}

/** A list of untrusted sentences. */
export function bullets(items: readonly string[], most = 12): string {
  const rest = items.length > most ? [`- and ${items.length - most} more`] : [];
  return [...items.slice(0, most).map((item) => `- ${prose(item, 500)}`), ...rest].join('\n');
}

/** Untrusted text as code in a table, where a bare pipe would end the cell even inside a code span. */
export function codeCell(text: string): string {
  return codeSpan(oneLine(text, 120).replace(/\\+(?=\|)/g, '')).replaceAll('|', '\\|');
}

export function table(heading: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return '';
  return [heading, heading.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function duration(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  return seconds < 90 ? `${seconds.toFixed(seconds < 10 ? 1 : 0)} s` : `${Math.round(seconds / 60)} min`;
}
