import type { Pull } from '../../../src/github/pulls.ts';
import { type Intake, reply } from './intake.ts';

/** Nobody reads a push and answers it sooner than this. */
const READING_MS = 60_000;

/** A review or a label names its commit. For a comment there is GitHub's time of the fork's last push; a commit's own date can be forged. */
async function wasSeen({ github, delivery }: Intake, pull: Pull): Promise<boolean> {
  if (delivery.written?.commit) return delivery.written.commit === pull.commit;
  const { head } = (await github.octokit.pulls.get({ ...github.repo, pull_number: pull.number })).data;
  const pushedAt = Date.parse(head.repo?.pushed_at ?? '');
  return head.sha === pull.commit && !(pushedAt > (delivery.written?.at ?? delivery.receivedAt) - READING_MS);
}

/** Declines, with a reply, a command that would run a fork's code which the maintainer may not have seen. */
export async function declinesUnseen(intake: Intake, pull: Pull): Promise<boolean> {
  if (!pull.fork || (await wasSeen(intake, pull))) return false;
  const text = `Nothing was run: the fork was pushed to after your command, or just before it. The pull request is now at ${pull.commit}. Read that commit, then give the command again.`;
  await reply(intake, pull.number, text);
  return true;
}
