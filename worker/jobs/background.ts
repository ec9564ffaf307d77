import type { Background } from '../../src/domain/background.ts';
import type { Task } from '../../src/domain/task.ts';
import { clip } from '../../src/domain/text.ts';
import { readAttachments } from '../../src/github/attachments.ts';
import { type Discussion, readDiscussion, readReviews } from '../../src/github/feedback.ts';
import { runStartTime } from '../../src/runs/run-id.ts';
import { paragraphs } from '../report/parts.ts';
import type { Run } from './context.ts';

const MOST_LINKED_ISSUES = 3;
const LONGEST = { pullRequest: 8000, comments: 4000, linkedIssue: 3000 };

/** The same repository's issues that a text names, outside its code. */
function referencesIn(text: string, webUrl: string): number[] {
  const prose = text.replace(/```[\s\S]*?```|`[^`\n]*`/g, '').replaceAll(`${webUrl}/issues/`, ' #');
  return [...new Set([...prose.matchAll(/(?<![\w/&])#(\d{1,9})\b/g)].map(([, number]) => Number(number)))];
}

/** An update bot quotes release notes as HTML, most of which is links. */
function withoutMarkup(text: string): string {
  return text
    .replace(/<\/?code>/g, '`')
    .replace(/<li>/g, '- ')
    .replace(/<\/?(a|p|ul|ol|li|h\d|em|strong|br|details|summary|blockquote)\b[^<>]*>|!\[[^\]\n]*\]\([^)\n]*\)/g, '')
    .replace(/\]\(https?:[^)\s]*\)/g, ']')
    .replace(/\n\s*\n/g, '\n');
}

async function around(
  { github, clone }: Run,
  number: number,
  text: string,
  discussion: Discussion | null,
): Promise<Background> {
  // The numbers in a bot's text are another project's.
  const numbers = discussion?.byBot ? [] : referencesIn(text, clone.webUrl).filter((other) => other !== number);
  const linkedIssues: NonNullable<Background['linkedIssues']> = [];
  let fromOutsiders = discussion?.byOutsider ?? true;
  for (const other of numbers.slice(0, MOST_LINKED_ISSUES)) {
    const linked = await readDiscussion(github, other);
    if (!linked) continue;
    linkedIssues.push({ number: other, text: clip(linked.text, LONGEST.linkedIssue) });
    fromOutsiders ||= linked.byOutsider;
  }
  const files = discussion?.byBot ? {} : await readAttachments(text, discussion?.html ?? '', clone.webUrl);
  return { linkedIssues, ...files, fromOutsiders };
}

/** Adds what people wrote about the run's subject: an issue's thread, or the pull request that is being repaired. */
export async function withBackground(run: Run, task: Task): Promise<Task> {
  const { subject, runId, request } = run.job;
  const number = subject.kind === 'issue' ? subject.number : subject.pullNumber;
  if (number === undefined) return task;
  // When nobody asked, no maintainer has vouched for what an outsider wrote since the last time.
  const discussion = await readDiscussion(run.github, number, request ? runStartTime(runId) : new Date(0));
  if (subject.kind === 'issue') {
    const issue = paragraphs(subject.text, discussion?.comments);
    return { ...task, issue, background: await around(run, number, issue, discussion) };
  }
  const { text = '', byBot } = discussion ?? {};
  // A request in a review thread may lean on what was said there before.
  const comments = task.issue === undefined ? (discussion?.comments ?? '') : await readReviews(run.github, number);
  const pullRequest = paragraphs(
    clip(byBot ? withoutMarkup(text) : text, LONGEST.pullRequest),
    clip(comments, LONGEST.comments),
  );
  const background = await around(run, number, paragraphs(text, comments, task.issue), discussion);
  return { ...task, background: { ...background, pullRequest } };
}
