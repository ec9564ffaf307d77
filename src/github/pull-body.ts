import { clip } from '../domain/text.ts';
import { MAX_BODY } from './comments.ts';

const START = '<!-- agent-fix:start (a rerun replaces what is between these marks, and nothing else) -->';
const END = '<!-- agent-fix:end -->';
const MAX_TEMPLATE = 10_000;

/** Where GitHub looks for a pull request template, in its order. Case does not matter. */
export const TEMPLATE_PATHS = ['.github/', '', 'docs/'].flatMap((folder) =>
  ['.md', '.txt', ''].map((ending) => `${folder}pull_request_template${ending}`),
);

function block(text: string, room: number): string {
  // The report may quote our own marks, for instance from a log.
  const unmarked = text.replaceAll('<!-- agent-fix:', '<!--\u200b agent-fix:');
  return `${START}\n${clip(unmarked, Math.max(0, room - START.length - END.length - 3))}\n\n${END}`;
}

/** The template follows our block untouched: its boxes and fields are a person's to fill in. */
export function newBody(text: string, template: string | null): string {
  const rest = template?.trim() ? `\n\n${clip(template.trim(), MAX_TEMPLATE)}` : '';
  return block(text, MAX_BODY - rest.length) + rest;
}

/** Replaces our block, or appends one where a person has removed the marks. */
export function revisedBody(body: string, text: string): string {
  const end = body.lastIndexOf(END);
  const start = end < 0 ? -1 : body.lastIndexOf(START, end);
  const [before, after] = start < 0 ? [`${body}\n\n`, ''] : [body.slice(0, start), body.slice(end + END.length)];
  return before + block(text, MAX_BODY - before.length - after.length) + after;
}
