import { clip } from '../domain/text.ts';
import type { GitHub } from './app.ts';
import { CHECK_NAME } from './ci-names.ts';
import { optional, unlessMissing } from './errors.ts';

export type Conclusion = 'success' | 'failure' | 'neutral';

export interface CheckRunView {
  title: string;
  summary: string;
  /** Left out while the run is under way. */
  conclusion?: Conclusion;
  /** A fix is waiting that can go straight on the red branch. */
  applicable?: boolean;
  /** The fix is not pushed until a maintainer has read it. */
  held?: boolean;
}

export interface CheckRun {
  write(view: CheckRunView): Promise<void>;
}

/** GitHub's limit of 65,535 may count bytes, of which one UTF-16 unit takes at most three. */
const MAX_SUMMARY = 21_000;
const STOP = { label: 'Stop', description: 'Cancel this run', identifier: 'stop' };
const APPLY = { label: 'Apply', description: 'Put the fix on this branch', identifier: 'apply' };
const RELEASE = { label: 'Release', description: 'Push the fix, and let CI run it', identifier: 'release' };
const RERUN = { label: 'Rerun', description: 'Try again', identifier: 'rerun' };

/** One check run for each `externalId`. Where the App may not make check runs, writing does nothing. */
export function stickyCheckRun(
  { octokit, repo }: GitHub,
  commit: string,
  externalId: string,
  url?: string,
  name = CHECK_NAME,
): CheckRun {
  let id: number | undefined;
  let unavailable = false;

  async function write({ title, summary, conclusion, applicable, held }: CheckRunView): Promise<true> {
    const fields = {
      ...repo,
      name,
      external_id: externalId,
      details_url: url,
      output: { title, summary: clip(summary, MAX_SUMMARY) },
      // The buttons act on a run, and a check of another name has none.
      actions:
        name === CHECK_NAME
          ? [...(applicable ? [APPLY] : []), ...(held ? [RELEASE] : []), conclusion ? RERUN : STOP]
          : [],
      ...(conclusion ? { status: 'completed' as const, conclusion } : { status: 'in_progress' as const }),
    };
    if (id === undefined) {
      const query = { ...repo, ref: commit, check_name: name, filter: 'all' as const, per_page: 100 };
      const existing = await unlessMissing(octokit.paginate(octokit.checks.listForRef, query));
      id = existing?.find((check) => check.external_id === externalId)?.id;
    }
    if (id === undefined) id = (await octokit.checks.create({ ...fields, head_sha: commit })).data.id;
    else await octokit.checks.update({ ...fields, check_run_id: id });
    return true;
  }

  return {
    async write(view: CheckRunView): Promise<void> {
      if (!unavailable) unavailable = (await optional(write(view))) === null;
    },
  };
}
