import { lastEvent, type TraceEvent } from '../../src/domain/events.ts';
import { codeBlock } from '../../src/domain/markdown.ts';
import type { CheckSource } from '../../src/domain/plan.ts';
import type { Proof } from '../../src/domain/proof.ts';
import { plural, shellQuote } from '../../src/domain/text.ts';
import { costOf } from '../../src/domain/usage.ts';
import { usageOf } from '../../src/runs/trace.ts';
import { bullets, duration, folded, paragraphs } from './parts.ts';

function flagsOf(check: CheckSource): string[] {
  if (check.kind === 'workflow') return ['--workflow', check.path, '--job', check.job, '--event', check.event];
  return [
    ...(check.cwd ? ['--repo', check.cwd] : []),
    ...(check.kind === 'command' ? ['--command', check.command] : []),
  ];
}

export function renderRepeat({ baseCommit }: Proof, check: CheckSource): string {
  const verify = ['agent-fix', 'verify', '--commit', baseCommit, '--patch', '-', ...flagsOf(check)].map(shellQuote);
  const command = codeBlock(`git diff --binary ${baseCommit} HEAD | ${verify.join(' ')}`, 'sh');
  return folded('Repeat the proof', paragraphs('Run this with the fix committed at `HEAD`:', command));
}

export function renderDifferences(events: readonly TraceEvent[]): string {
  const plan = lastEvent(events, 'setup.finished')?.plan;
  const observed = lastEvent(events, 'reproduction.finished')?.reproduction.differences ?? [];
  const skipped = plan?.skipped.map(({ step, reason }) => `Skipped ${step}: ${reason}`) ?? [];
  return folded(
    'How this differs from CI',
    bullets([...new Set([...(plan?.differences ?? []), ...observed]), ...skipped], 60),
  );
}

export function renderCost(events: readonly TraceEvent[]): string {
  const usage = usageOf(events);
  const { modelCalls, inputTokens, outputTokens } = usage;
  const time = duration(Date.parse(events.at(-1)?.time ?? '') - Date.parse(events[0]?.time ?? ''));
  if (modelCalls === 0) return `Cost: no model calls, ${time}.`;
  const tokens = `${plural(inputTokens, 'token')} in and ${outputTokens.toLocaleString('en-US')} out`;
  return `Cost: ${plural(modelCalls, 'model call')}, ${tokens}, ${costOf(usage)}, ${time}.`;
}
