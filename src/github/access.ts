import type { GitHub } from './app.ts';
import { optional, unlessMissing } from './errors.ts';

/** GitHub reports the maintain role as `write` here, and triage as `read`. */
export async function canWrite({ octokit, repo }: GitHub, username: string): Promise<boolean> {
  const found = await unlessMissing(octokit.repos.getCollaboratorPermissionLevel({ ...repo, username }));
  return ['admin', 'maintain', 'write'].includes(found?.data.permission ?? 'none');
}

/** Whether classic protection applies. Only an administrator may read what it requires. */
export async function isProtected({ octokit, repo }: GitHub, branch: string): Promise<boolean> {
  return (await optional(octokit.repos.getBranch({ ...repo, branch })))?.data.protected ?? false;
}

/** The types of the rules that apply to a branch, which need not exist yet. */
export async function branchRules({ octokit, repo }: GitHub, branch: string): Promise<string[]> {
  const rules = await optional(octokit.paginate(octokit.repos.getBranchRules, { ...repo, branch, per_page: 100 }));
  return rules?.map((rule) => rule.type) ?? [];
}
