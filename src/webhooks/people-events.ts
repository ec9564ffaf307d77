import { z } from 'zod';
import { caseIdOfBranch, LABEL } from '../domain/job.ts';
import { isBot } from '../github/accounts.ts';
import { issueText, visibleText } from '../github/user-text.ts';
import { parseCommand } from './command.ts';
import type { Trigger, TriggerOf } from './trigger.ts';

const account = z.object({ login: z.string(), type: z.string().optional() });
const label = z.object({ name: z.string() }).nullish();
const issue = z.object({
  number: z.number(),
  title: z.string().optional(),
  body: z.string().nullish(),
  state: z.string().optional(),
  pull_request: z.unknown().optional(),
});
const pullRequest = z.object({
  number: z.number(),
  state: z.string().optional(),
  head: z.object({ ref: z.string().optional() }).optional(),
});

const labelEvent = z.object({ sender: account, issue, label });
const pullLabelEvent = z.object({ sender: account, pull_request: pullRequest, label });
const withdrawalEvent = z.object({ action: z.string(), issue, label });
const commentEvent = z.object({
  sender: account,
  issue,
  comment: z.object({ id: z.number().optional(), body: z.string().nullish(), user: account.nullish() }),
});
const reviewEvent = z.object({
  sender: account,
  pull_request: pullRequest,
  review: z.object({ state: z.string(), body: z.string().nullish() }),
});
const reviewCommentEvent = z.object({
  sender: account,
  pull_request: pullRequest,
  comment: z.object({
    body: z.string(),
    id: z.number().optional(),
    in_reply_to_id: z.number().nullish(),
    path: z.string().optional(),
    line: z.number().nullish(),
  }),
});
const pullEvent = z.object({ action: z.string(), pull_request: pullRequest });
const buttonEvent = z.object({
  sender: account,
  check_run: z.object({ external_id: z.string().nullish() }),
  requested_action: z.object({ identifier: z.string() }).optional(),
});
const pushEvent = z.object({ ref: z.string() });

function isOurLabel(given: z.infer<typeof label>): boolean {
  return given?.name.toLowerCase() === LABEL;
}

export function readLabel(payload: unknown): Trigger | null {
  const { sender, issue, label } = labelEvent.parse(payload);
  if (isBot(sender) || !isOurLabel(label) || issue.state === 'closed') return null;
  return { kind: 'label', actor: sender.login, number: issue.number, text: issueText(issue) };
}

/** The label on a pull request does what `/agent-fix` does there. */
export function readPullLabel(payload: unknown): Trigger | null {
  const { sender, pull_request: pull, label } = pullLabelEvent.parse(payload);
  // Some repositories label our pull requests with the App's name, which asks for nothing.
  if (isBot(sender) || !isOurLabel(label) || pull.state === 'closed' || caseIdOfBranch(pull.head?.ref ?? ''))
    return null;
  const start = { kind: 'command', name: 'start', guidance: '', text: '' } as const;
  return { ...start, actor: sender.login, number: pull.number, onPull: true, labelled: true };
}

export function readWithdrawal(payload: unknown): Trigger | null {
  const { action, issue, label } = withdrawalEvent.parse(payload);
  return action === 'unlabeled' && !isOurLabel(label) ? null : { kind: 'withdrawn', number: issue.number };
}

export function readComment(payload: unknown): Trigger | null {
  const { sender, issue, comment } = commentEvent.parse(payload);
  const command = isBot(sender) || isBot(comment.user) ? null : parseCommand(visibleText(comment.body ?? ''));
  if (!command) return null;
  return {
    kind: 'command',
    actor: sender.login,
    number: issue.number,
    onPull: Boolean(issue.pull_request),
    text: issueText(issue),
    commentId: comment.id,
    ...command,
  };
}

function commandInReview(actor: string, number: number, words: string): TriggerOf<'command'> | null {
  const command = parseCommand(words);
  return command && { kind: 'command', actor, number, onPull: true, text: '', ...command };
}

export function readReviewComment(payload: unknown): Trigger | null {
  const { sender, pull_request: pull, comment } = reviewCommentEvent.parse(payload);
  const command = isBot(sender) ? null : commandInReview(sender.login, pull.number, visibleText(comment.body));
  if (!command || !comment.path || !['start', 'rerun'].includes(command.name)) return command;
  const reviewThread = comment.in_reply_to_id ?? comment.id;
  const place = `In thread ${reviewThread}, on ${comment.path}${comment.line ? `:${comment.line}` : ''}`;
  return { ...command, reviewThread, guidance: `${place}:\n${command.guidance || 'Address this thread.'}` };
}

export function readReview(payload: unknown): Trigger | null {
  const { sender, pull_request: pull, review } = reviewEvent.parse(payload);
  if (isBot(sender)) return null;
  const words = visibleText(review.body ?? '');
  const command = commandInReview(sender.login, pull.number, words);
  if (command) return command;
  const someoneElses = pull.head?.ref !== undefined && !caseIdOfBranch(pull.head.ref);
  if (review.state.toLowerCase() !== 'changes_requested' || someoneElses) return null;
  return { kind: 'review', actor: sender.login, number: pull.number, guidance: words };
}

export function readPullChange(payload: unknown): Trigger | null {
  const { action, pull_request: pull } = pullEvent.parse(payload);
  const ours = action !== 'synchronize' && caseIdOfBranch(pull.head?.ref ?? '') !== null;
  if (action === 'opened' && !ours) return null;
  return { kind: 'pull-changed', number: pull.number, ours };
}

/** GitHub sends these only to the App that made the check run, whose external id is `case/run`. */
export function readButton(payload: unknown): Trigger | null {
  const { sender, check_run: check, requested_action: button } = buttonEvent.parse(payload);
  const [caseId, runId] = check.external_id?.split('/') ?? [];
  const action = button?.identifier ?? 'rerun';
  if (isBot(sender)) return null;
  // Unlike the other buttons, this one means the very run whose patch is shown beside it.
  if (action === 'release' && runId) return { kind: 'release', actor: sender.login, runId };
  if (!caseId || (action !== 'stop' && action !== 'rerun' && action !== 'apply')) return null;
  return { kind: 'button', actor: sender.login, action, caseId };
}

export function readPush(payload: unknown): Trigger | null {
  const branch = /^refs\/heads\/(.+)$/.exec(pushEvent.parse(payload).ref)?.[1];
  return branch && !caseIdOfBranch(branch) ? { kind: 'push', branch } : null;
}
