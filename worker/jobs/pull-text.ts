import { codeSpan } from '../../src/domain/markdown.ts';
import { TEMPLATE_PATHS } from '../../src/github/pull-body.ts';
import { paragraphs } from '../report/parts.ts';
import type { Run } from './context.ts';
import { RERUN } from './ending.ts';
import { runPageUrl } from './status-text.ts';

function origin({ job: { subject } }: Run): string | null {
  if (subject.kind === 'issue') return `Fixes #${subject.number}.`;
  if (subject.kind === 'verify') return null;
  if (subject.report !== undefined) return `Asked for in #${subject.pullNumber}.`;
  const { name, url } = subject.failure;
  // Another CI system chooses this address.
  const linked = url && /^https?:\/\/[^\s<>]+$/.test(url) ? `[${codeSpan(name)}](<${url}>)` : codeSpan(name);
  return `Repairs ${linked}, which failed on ${subject.commit}${subject.pullNumber ? ` in #${subject.pullNumber}` : ''}.`;
}

/** Our block of the pull request's body. */
export function pullText(run: Run, report: string): string {
  const page = runPageUrl(run.settings.publicUrl, run.job.runId);
  const apply =
    run.job.subject.kind === 'failure' && 'To put this fix straight on that branch, comment `/agent-fix apply`.';
  const next = `For changes, request them in a review or comment ${RERUN} with your guidance. If you close this, it is not offered again.`;
  return paragraphs(
    report,
    [origin(run), page && `[Every step of the run](${page}).`, apply, next].filter(Boolean).join(' '),
  );
}

export async function readTemplate({ clone }: Run): Promise<string | null> {
  const commit = await clone.defaultCommit();
  const files = new Map((await clone.repository.listFiles(commit)).map((file) => [file.toLowerCase(), file]));
  const path = TEMPLATE_PATHS.map((candidate) => files.get(candidate)).find(Boolean);
  return path ? clone.repository.readFile(commit, path) : null;
}
