import { codeBlock, codeSpan } from '../../src/domain/markdown.ts';
import type { JobReadiness } from '../../src/domain/readiness.ts';
import { clip, plural } from '../../src/domain/text.ts';
import { bullets, codeCell, duration, folded, paragraphs, prose, table } from './parts.ts';

const RESULTS: Record<JobReadiness['outcome'], string> = {
  green: 'Replays',
  red: 'Replays, and fails',
  unreplayable: 'Does not replay',
};

export function readinessTitle(jobs: readonly JobReadiness[]): string {
  if (jobs.length === 0) return 'No Linux test or lint job was found';
  const replaying = jobs.filter(({ outcome }) => outcome !== 'unreplayable');
  return `${replaying.length} of ${plural(jobs.length, 'job')} can be replayed`;
}

function renderProblem({ job, reason, output, differences }: JobReadiness): string {
  return paragraphs(
    `**${codeSpan(job)}:** ${prose(reason, 1000)}`,
    output && folded('Output', codeBlock(clip(output, 1500))),
    folded('How this differs from CI', bullets(differences, 6)),
  );
}

export function renderReadiness(jobs: readonly JobReadiness[], pageUrl?: string): string {
  if (jobs.length === 0) {
    return "No workflow has a Linux test or lint job that a push or a pull request starts. Repairs will use the project's usual test command.";
  }
  const rows = jobs.map(({ job, workflow, commit, outcome, durationMs }) => [
    codeCell(job),
    codeCell(workflow.replace('.github/workflows/', '')),
    commit.slice(0, 7),
    RESULTS[outcome],
    duration(durationMs),
  ]);
  return paragraphs(
    "Each job ran once in the sandbox, with no model, at its workflow's last green commit or else the latest. A failure can be repaired only in a job that replays.",
    table(['Job', 'Workflow', 'Commit', 'Result', 'Time'], rows),
    ...jobs.filter(({ outcome }) => outcome !== 'green').map(renderProblem),
    pageUrl && `[Details](${pageUrl})`,
  );
}
