import { failuresOf } from '../../src/domain/check-run.ts';
import type { Message } from '../../src/domain/message.ts';
import type { Task } from '../../src/domain/task.ts';
import { clip, listSome } from '../../src/domain/text.ts';
import { visibleText } from '../../src/github/user-text.ts';
import { describeFrame } from '../languages/stack-frames.ts';
import { quoted } from '../replay/control/describe.ts';
import { triageText } from '../replay/log/triage.ts';
import { type Change, describeChange } from './change.ts';
import { conventionsOf } from './conventions.ts';
import { instructionsFor, quoteInstructions, readInstructions } from './instructions.ts';
import { orientation } from './orientation.ts';
import { renderPrompt } from './prompts/render.ts';
import type { AgentRun } from './run.ts';
import { studyUpdate } from './updates/study.ts';

export const RESEARCH_TURNS = 12;
const LONGEST_ISSUE = 24_000;
const NO_CHANGE: Change = { commits: '', diff: '', files: [] };

export interface OpeningOptions {
  research: boolean;
  /** False shows only the failure itself, as evidence that misled one attempt would mislead the next. */
  withEvidence: boolean;
  precedent?: string;
}

/** Its diff is left out where the author's whole work is shown and this commit is all of it. */
async function culpritOf({ repository, reproduction: { culprit } }: AgentRun, change: Change): Promise<string> {
  if (culprit === null) return '';
  const shownAlready = change.commits !== '' && !change.commits.includes('\n');
  const format = shownAlready ? ['--no-patch', '--format=commit %H'] : ['--format=commit %H%n%B'];
  return clip(String(await repository.git(['show', ...format, culprit])).trim(), 3000);
}

/** Beside a report, a failure counts when the caller chose the check or the report names a failing test. */
function concernsTheTask({ task: { issue, check, triage }, reproduction }: AgentRun): boolean {
  if (issue === undefined || triage || check.kind !== 'detect') return true;
  return reproduction.failingTests.some((name) =>
    issue.includes(name.split(/::| > |(?<=\w)\.(?=test)/i).at(-1) || name),
  );
}

/** A job's name holds its matrix leg. An action's name looks like a command, and no shell could run it. */
function describeCheck({ task: { check }, reproduction: { command }, environment }: AgentRun): string {
  const step = environment.plan.steps.find(({ run }) => run === command);
  const job = check.kind === 'workflow' ? `, in the job "${check.job}" of ${check.path}` : '';
  if (step?.action) return `The check is the action ${command}${job}. Only \`eval\` and \`submit\` can run it.`;
  const folder = step && step.cwd !== '.' ? ` in the folder ${step.cwd}` : '';
  return `The check is \`${command}\`${folder}${job}.`;
}

function quoteBackground({ background }: Task): string {
  return [
    ...(background?.linkedIssues ?? []).map(
      ({ number, text }) => `<linked_issue number="${number}">\n${text}\n</linked_issue>`,
    ),
    ...(background?.attachments ?? []).map(
      ({ name, text }) => `<attachment name=${JSON.stringify(name)}>\n${text}\n</attachment>`,
    ),
  ].join('\n');
}

export function systemMessage(research: boolean): Message {
  return {
    role: 'system',
    text: research ? renderPrompt('research', { turns: RESEARCH_TURNS }) : renderPrompt('system'),
  };
}

/** The system prompt, which is the same in every run so that providers can cache it, and the task. */
export async function openingMessages(run: AgentRun, options: OpeningOptions): Promise<Message[]> {
  const { task, repository, reproduction, baseline } = run;
  const failing = baseline.exitCode !== 0 || failuresOf(baseline).length > 0 || reproduction.outcome === 'flaky';
  const relevant = failing && concernsTheTask(run);
  const issue = clip(visibleText(task.issue ?? ''), LONGEST_ISSUE);
  const evidence = options.withEvidence ? reproduction.evidence : triageText(baseline.output).excerpt;
  const change = task.changeBase
    ? await describeChange(repository, task.changeBase, task.commit, issue + evidence)
    : NO_CHANGE;
  const culprit = options.withEvidence ? await culpritOf(run, change) : '';
  const hints = await orientation(repository, task.commit, issue);
  const instructions = await readInstructions(repository, task);
  const inFocus = [...run.frames.flatMap((frame) => frame.path ?? []), ...hints.files, ...change.files];
  const applying = instructionsFor(instructions, inFocus);
  const text = renderPrompt('task', {
    issue: task.issue === undefined ? '' : issue || '(The report has no text.)',
    onPullRequest: task.background?.pullRequest !== undefined,
    check: describeCheck(run),
    summary: reproduction.summary.replace(quoted(reproduction.command), 'It'),
    recipe: reproduction.recipe ? JSON.stringify(reproduction.recipe) : '',
    unrelated: failing && !relevant,
    evidence: relevant ? evidence : '',
    frames: issue ? run.frames.map(describeFrame).join('\n') : '',
    pullRequest: task.background?.pullRequest ?? '',
    background: quoteBackground(task),
    commits: change.commits,
    diff: change.diff,
    culprit,
    goForward: task.issue === undefined && (change.commits !== '' || culprit !== ''),
    update: (await studyUpdate(run)).text,
    orientation: hints.text,
    instructions: quoteInstructions(applying),
    otherInstructions: listSome(
      instructions.flatMap((each) => (applying.includes(each) ? [] : [each.path])),
      10,
    ),
    ...(await conventionsOf(repository, task.commit)),
    protectedPaths: run.config.protectedPaths.join(', '),
    guidance: clip(task.guidance ?? '', LONGEST_ISSUE),
    precedent: options.precedent ?? '',
  });
  return [systemMessage(options.research), { role: 'user', text, images: task.background?.images }];
}
