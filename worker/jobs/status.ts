import { setTimeout as sleep } from 'node:timers/promises';
import type { TraceEvent } from '../../src/domain/events.ts';
import { caseIdOf, type RepairJob } from '../../src/domain/job.ts';
import { oneLine } from '../../src/domain/text.ts';
import type { GitHub } from '../../src/github/app.ts';
import { type CheckRun, type CheckRunView, stickyCheckRun } from '../../src/github/check-run.ts';
import { stickyComment, type Thread } from '../../src/github/comments.ts';
import { optional } from '../../src/github/errors.ts';
import { listHeldRuns } from '../../src/queue/held-runs.ts';
import { withLock } from '../../src/queue/lock.ts';
import { takeProgressUpdate } from '../../src/queue/progress-budget.ts';
import { paragraphs } from '../report/parts.ts';
import type { Status, WorkerContext } from './context.ts';
import type { Ending } from './ending.ts';
import { renderFooter, renderProgress, runPageUrl } from './status-text.ts';

/** The pause between two updates of progress doubles from the first to the longest. */
const FIRST_PAUSE_MS = 10_000;
const LONGEST_PAUSE_MS = 120_000;

function threadOf({ thread, subject }: RepairJob): Thread {
  return thread ?? (subject.kind === 'issue' ? subject.number : subject.commit);
}

export function openStatus({ settings, state, log }: WorkerContext, github: GitHub, job: RepairJob): Status {
  const caseId = caseIdOf(job.subject);
  const pageUrl = runPageUrl(settings.publicUrl, job.runId);
  const comment = stickyComment(github, threadOf(job), `status ${caseId}`);
  // A queued run of the same case may be closed at this very moment, and both must not create the comment.
  const lock = { name: `comment:${job.repositoryId}:${caseId}`, owner: job.runId };
  let checkRun: CheckRun | undefined;
  let next: (() => Promise<void>) | undefined;
  let writing: Promise<void> | undefined;
  let dueAt = 0;
  let pauseMs = FIRST_PAUSE_MS;
  let shown = '';
  let hurry = new AbortController();

  async function show(view: CheckRunView, events: readonly TraceEvent[], headed = false): Promise<void> {
    const summary = paragraphs(view.summary, renderFooter(job.runId, pageUrl, events));
    const text = paragraphs(!headed && `**${view.title}.**`, summary);
    const refused = (await withLock(state.redis, lock, () => optional(comment.write(text)))) === null;
    if (refused) log.warn({ text: oneLine(text, 300) }, 'GitHub refused the status comment');
    await checkRun?.write({ ...view, summary });
  }

  /** A run's first words and its ending are always shown. What comes between yields to GitHub's limits. */
  async function showProgress(summary: string, events: readonly TraceEvent[]): Promise<void> {
    if (summary === shown) return;
    dueAt = Date.now() + pauseMs;
    pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
    if (shown && !(await takeProgressUpdate(state.redis, job.installationId))) return;
    await show({ title: 'Working on it', summary }, events);
    shown = summary;
  }

  async function showLatest(): Promise<void> {
    while (next) {
      const pause = Math.max(0, dueAt - Date.now());
      await sleep(pause, undefined, { signal: hurry.signal }).catch(() => undefined);
      const write: (() => Promise<void>) | undefined = next;
      next = undefined;
      await write?.().catch((err: unknown) => log.warn({ err }, 'Could not show progress'));
    }
    writing = undefined;
  }

  async function flush(): Promise<void> {
    hurry.abort();
    await writing;
    hurry = new AbortController();
  }

  function quiet(): Promise<void> {
    next = undefined;
    return flush();
  }

  return {
    flush,
    quiet,
    attachCheckRun(commit: string): void {
      checkRun = stickyCheckRun(github, commit, `${caseId}/${job.runId}`, pageUrl);
    },
    progress(events: readonly TraceEvent[], note?: string): void {
      next = () => showProgress(paragraphs(note, renderProgress(events)), events);
      writing ??= showLatest();
    },
    async finish(
      { headline, text, headed, applicable, conclusion = 'neutral' }: Ending,
      events: readonly TraceEvent[],
    ): Promise<void> {
      await quiet();
      const held = (await listHeldRuns(state.redis, job.repositoryId)).some((run) => run.job.runId === job.runId);
      await show({ title: headline, summary: text, conclusion, applicable, held }, events, headed);
    },
  };
}
