import { LABEL } from '../domain/job.ts';
import type { GitHub } from './app.ts';
import { statusOf } from './errors.ts';
import { issueText } from './user-text.ts';

export interface Issue {
  open: boolean;
  /** True only when GitHub lists the labels, and ours is not among them. */
  unlabelled: boolean;
  text: string;
  reporter?: string;
}

const DELETED: Issue = { open: false, unlabelled: false, text: '' };

/** Null when GitHub does not show the issue, which says nothing of its state. */
export async function findIssue({ octokit, repo }: GitHub, number: number): Promise<Issue | null> {
  try {
    const { data } = await octokit.issues.get({ ...repo, issue_number: number });
    const labels = data.labels?.map((label) => (typeof label === 'string' ? label : label.name)?.toLowerCase());
    const unlabelled = labels?.includes(LABEL) === false;
    return { open: data.state !== 'closed', unlabelled, text: issueText(data), reporter: data.user?.login };
  } catch (error) {
    if (statusOf(error) === 404) return null;
    if (statusOf(error) === 410) return DELETED;
    throw error;
  }
}
