import { isBot } from '../../src/github/accounts.ts';
import type { Run } from './context.ts';

/** These can run under a person's account, where only the branch's name gives them away. */
const BOT_BRANCH = /^(dependabot|renovate)[/-]/i;

/** The other bots whose unmerged commits a run builds on. What they bring in, nobody has read. */
export async function botsBehind({ job: { subject }, clone, github }: Run, commit: string): Promise<string[]> {
  if (subject.kind === 'issue') return [];
  const named = BOT_BRANCH.exec(subject.kind === 'failure' ? subject.branch : subject.base)?.[1];
  const authors = (await clone.read('log', '--format=%an', `${await clone.defaultCommit()}..${commit}`)).split('\n');
  const { name: own } = await github.identity();
  const bots = authors.filter((login) => login !== own && isBot({ login }));
  return [...new Set(named ? [`${named.toLowerCase()}[bot]`, ...bots] : bots)];
}
