import { isBot } from '../../src/github/accounts.ts';
import { getPull } from '../../src/github/pulls.ts';
import type { Run } from './context.ts';

/** These can run under a person's account, where only the branch's name gives them away. */
const BOT_BRANCH = /^(dependabot|renovate)[/-]/i;

/** The other bots whose unmerged commits a run builds on. What they bring in, nobody has read. */
export async function botsBehind({ job: { subject }, clone, github }: Run, commit: string): Promise<string[]> {
  if (subject.kind === 'issue') return [];
  // A proof's commit is where the pull request starts, and the pull request itself is its patch.
  const [branches, head] =
    subject.kind === 'verify'
      ? [[subject.base, (await getPull(github, subject.pullNumber)).branch], subject.commit]
      : [[subject.branch], commit];
  const named = branches.flatMap((branch) => BOT_BRANCH.exec(branch)?.[1] ?? []);
  const authors = (await clone.read('log', '--format=%an', `${await clone.defaultCommit()}..${head}`)).split('\n');
  const { name: own } = await github.identity();
  const bots = authors.filter((login) => login !== own && isBot({ login }));
  return [...new Set([...named.map((name) => `${name.toLowerCase()}[bot]`), ...bots])];
}
