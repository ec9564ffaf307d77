import { clip, oneLine } from '../../src/domain/text.ts';
import type { Repository } from '../code/git/repository.ts';
import { linesOf } from '../code/lines.ts';
import { recentTitles, usesConventionalCommits } from '../report/title.ts';

const CHANGELOG = /^(changelog|changes|history|news)(\.(md|rst|txt))?$/i;
const CHANGELOG_LINES = 12;
const TITLES = 3;

/** How the project likes a change to look. */
export interface Conventions {
  /** Its name, and its first lines. */
  changelog: string;
  titles: string;
  conventionalCommits: boolean;
}

async function changelogOf(repository: Repository, commit: string): Promise<string> {
  const path = (await repository.listFiles(commit)).find((file) => CHANGELOG.test(file));
  if (path === undefined) return '';
  const lines = linesOf((await repository.readFile(commit, path)) ?? '').slice(0, CHANGELOG_LINES);
  return `${path} begins:\n${clip(lines.join('\n').trim(), 500)}`;
}

export async function conventionsOf(repository: Repository, commit: string): Promise<Conventions> {
  const titles = (await recentTitles(repository, commit)).slice(0, TITLES);
  return {
    changelog: await changelogOf(repository, commit),
    titles: titles.map((title) => `"${oneLine(title, 80)}"`).join(', '),
    conventionalCommits: await usesConventionalCommits(repository, commit),
  };
}
