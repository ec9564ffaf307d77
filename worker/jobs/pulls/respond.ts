import { parsePatch } from 'diff';
import { codeSpan, inertTitle } from '../../../src/domain/markdown.ts';
import type { RepairResult } from '../../../src/domain/result.ts';
import { stickyComment } from '../../../src/github/comments.ts';
import { ensurePullTitle, getPull } from '../../../src/github/pulls.ts';
import { ensureThreadReply, listReviewThreads, type ReviewThread } from '../../../src/github/reviews.ts';
import { paragraphs } from '../../report/parts.ts';
import { renderAnswer } from '../../report/response.ts';
import type { Assignment } from '../assignment.ts';
import type { Run } from '../context.ts';
import type { Ending } from '../ending.ts';

/** What a run pushed. */
export interface Deed {
  /** One sentence, for the thread in which it was asked for. */
  said: string;
  /** For a revision, the pull request's new tree. */
  tree?: string;
}

async function touches(
  { clone }: Run,
  { start }: Assignment,
  tree: string,
  { path, commit, line }: ReviewThread,
): Promise<boolean> {
  if (commit !== start || line === undefined) return false;
  const [file] = parsePatch(await clone.read('diff', '-U1', start, tree, '--', `:(literal)${path}`));
  return file?.hunks.some(({ oldStart, oldLines }) => line >= oldStart && line < oldStart + oldLines) ?? false;
}

/** Posts the agent's answers where they were asked for. They get comments of their own, as a later run rewrites the status. */
export async function respond(
  run: Run,
  assignment: Assignment,
  { response }: RepairResult,
  deed?: Deed,
): Promise<void> {
  const { github, job } = run;
  const name = `answer ${job.runId}`;
  const answer = response?.text && renderAnswer(response.text);
  const number = job.thread ?? assignment.pullNumber;
  if (number === undefined) return;
  const inThreads = job.request?.reviewThread !== undefined || (job.request && number === assignment.pullNumber);
  const threads = inThreads ? await listReviewThreads(github, number) : [];
  for (const thread of threads) {
    const own = response?.threads?.find(({ id }) => id === thread.id)?.text;
    const asked = thread.id === job.request?.reviewThread;
    const changed = thread.awaitsReply && deed?.tree && (await touches(run, assignment, deed.tree, thread));
    const words = paragraphs(own && renderAnswer(own), asked && own !== response?.text && answer);
    const text = paragraphs(words, (words || asked || changed) && deed?.said);
    if (text) await ensureThreadReply(github, number, thread, name, text);
  }
  if (answer && !threads.some(({ id }) => id === job.request?.reviewThread))
    await stickyComment(github, number, name).write(answer);
}

/** Gives our pull request the title that was asked for, and says so. */
export async function retitle(
  { github, config }: Run,
  { pullNumber }: Assignment,
  { response }: RepairResult,
): Promise<string> {
  if (!response?.title || pullNumber === undefined || config.dryRun) return '';
  const title = inertTitle(response.title);
  await ensurePullTitle(github, await getPull(github, pullNumber), title);
  return `The title is now ${codeSpan(title)}.`;
}

/** Ends a run that changed no file. `done` says what else it did. */
export async function answer(run: Run, assignment: Assignment, result: RepairResult, done = ''): Promise<Ending> {
  const edits = [await retitle(run, assignment, result), done].filter(Boolean);
  await respond(run, assignment, result);
  const conflict = assignment.task.revision?.conflicts.length
    ? `It still conflicts with ${codeSpan(assignment.base)}.`
    : '';
  return {
    kind: 'answered',
    headline: edits.length > 0 ? 'The pull request was edited' : 'Answered',
    text: [...edits, 'No file was changed.', conflict].join(' ').trim(),
  };
}
