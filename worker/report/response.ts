import { eventsOf, type TraceEvent } from '../../src/domain/events.ts';
import { codeBlock } from '../../src/domain/markdown.ts';
import { type Response, type Revision, responseSchema } from '../../src/domain/revision.ts';
import type { RootCause } from '../../src/domain/root-cause.ts';
import { clip } from '../../src/domain/text.ts';
import { attemptsOf } from '../../src/runs/attempts.ts';
import { paragraphs, prose } from './parts.ts';

const LONGEST_ANSWER = 6000;
const ABOUT_THE_TITLE = /\btitle|\bretitle/i;
const ABOUT_THE_TEXT = /\b(description|write-?up|body|summary|wording|reword|text)\b/i;

/** The agent's words with their paragraphs, lists and code kept, and nothing else taking effect. */
export function renderAnswer(text: string): string {
  const parts = clip(text, LONGEST_ANSWER).split(/^```.*$/m);
  const renderLine = (line: string): string => {
    const [, bullet = '', words = ''] = /^\s*([-*] |\d+\. )?(.*)/.exec(line) ?? [];
    return bullet + prose(words);
  };
  return paragraphs(
    ...parts.map((part, index) =>
      index % 2 === 1 ? codeBlock(part.replace(/^\n/, '')) : part.trim().split('\n').map(renderLine).join('\n'),
    ),
  );
}

/** All that the last attempt said through `reply`. A later word on the same thread replaces an earlier one. */
export function repliesIn(events: readonly TraceEvent[]): Response {
  const replies = eventsOf(attemptsOf(events).at(-1)?.events ?? [], 'tool.returned').flatMap(
    ({ tool, details }) => (tool === 'reply' && responseSchema.safeParse(details?.response).data) || [],
  );
  const threads = new Map(replies.flatMap((reply) => reply.threads ?? []).map((thread) => [thread.id, thread]));
  return {
    text: replies.findLast((reply) => reply.text)?.text,
    title: replies.findLast((reply) => reply.title)?.title,
    threads: [...threads.values()],
  };
}

/**
 * What a submission says to a revision's request. Every submission has a title and some text, so they replace the pull
 * request's only where the request is about them. With no file changed, the text is the answer.
 */
export function responseTo({ request }: Revision, writeUp: RootCause, replies: Response, changed: boolean): Response {
  const isWhole = writeUp.symptom !== '' && writeUp.chain.length > 0;
  return {
    ...replies,
    text: replies.text ?? (changed ? undefined : writeUp.fix || undefined),
    title: replies.title ?? ((ABOUT_THE_TITLE.test(request) && writeUp.title) || undefined),
    rewritten: !changed && (ABOUT_THE_TEXT.test(request) || (isWhole && !request.includes('?'))),
  };
}
