import { failuresOf } from '../../src/domain/check-run.ts';
import type { Message } from '../../src/domain/message.ts';
import { clip } from '../../src/domain/text.ts';
import { visibleText } from '../../src/github/user-text.ts';
import type { Investigation } from '../pipeline/run.ts';
import { triageText } from '../replay/log/triage.ts';
import { quoted } from '../replay/reproduce/summary.ts';
import { customsOf } from './customs.ts';
import { orientation } from './orientation.ts';
import { renderPrompt } from './prompts/render.ts';
import { describeFrame } from './research/crash-frames.ts';

export const RESEARCH_TURNS = 12;
const LONGEST_ISSUE = 24_000;

export interface OpeningOptions {
  research: boolean;
  /** False shows only the failure itself, as evidence that misled one attempt would mislead the next. */
  withEvidence: boolean;
  precedent?: string;
}

async function culpritOf({ repository, reproduction }: Investigation): Promise<string> {
  if (reproduction.culprit === null) return '';
  return clip(String(await repository.git(['show', '--format=commit %H%n%B', reproduction.culprit])), 3000);
}

export function systemMessage(research: boolean): Message {
  return {
    role: 'system',
    text: research ? renderPrompt('research', { turns: RESEARCH_TURNS }) : renderPrompt('system'),
  };
}

/** The system prompt, which is the same in every run so that providers can cache it, and the task. */
export async function openingMessages(run: Investigation, options: OpeningOptions): Promise<Message[]> {
  const { task, reproduction, baseline } = run;
  const failing = baseline.exitCode !== 0 || failuresOf(baseline).length > 0 || reproduction.outcome === 'flaky';
  const issue = clip(visibleText(task.issue ?? ''), LONGEST_ISSUE);
  const evidence = options.withEvidence ? reproduction.evidence : triageText(baseline.output).excerpt;
  const text = renderPrompt('task', {
    issue: task.issue === undefined ? '' : issue || '(The report has no text.)',
    failing,
    command: reproduction.command,
    summary: reproduction.summary.replace(quoted(reproduction.command), 'It'),
    evidence: failing ? evidence : '',
    frames: issue ? run.frames.map(describeFrame).join('\n') : '',
    culprit: options.withEvidence ? await culpritOf(run) : '',
    orientation: await orientation(run.repository, task.commit, issue),
    ...(await customsOf(run.repository, task.commit)),
    protectedPaths: run.config.protectedPaths.join(', '),
    guidance: clip(task.guidance ?? '', LONGEST_ISSUE),
    precedent: options.precedent ?? '',
  });
  return [systemMessage(options.research), { role: 'user', text }];
}
