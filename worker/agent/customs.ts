import { clip, oneLine } from '../../src/domain/text.ts';
import type { Repository } from '../code/git/repository.ts';
import { linesOf } from './tools/text-file.ts';

/** The first of these that exists is shown, up to this many characters. */
const CONVENTIONS = { 'AGENTS.md': 4000, 'CONTRIBUTING.md': 2000, '.github/CONTRIBUTING.md': 2000 };
const CHANGELOG = /^(changelog|changes|history|news)(\.(md|rst|txt))?$/i;
const CHANGELOG_LINES = 12;
const TITLES = 3;

/** How the project likes a change to look. */
export interface Customs {
  conventions: string;
  /** Its name, and its first lines. */
  changelog: string;
  titles: string;
}

async function conventionsOf(repository: Repository, commit: string): Promise<string> {
  for (const [file, limit] of Object.entries(CONVENTIONS)) {
    const text = await repository.readFile(commit, file);
    if (text) return clip(text.trim(), limit);
  }
  return '';
}

async function changelogOf(repository: Repository, commit: string): Promise<string> {
  const path = (await repository.listFiles(commit)).find((file) => CHANGELOG.test(file));
  if (path === undefined) return '';
  const lines = linesOf((await repository.readFile(commit, path)) ?? '').slice(0, CHANGELOG_LINES);
  return `${path} begins:\n${clip(lines.join('\n').trim(), 500)}`;
}

export async function customsOf(repository: Repository, commit: string): Promise<Customs> {
  const log = String(await repository.git(['log', '--no-merges', `-${TITLES}`, '--format=%s', commit]));
  return {
    conventions: await conventionsOf(repository, commit),
    changelog: await changelogOf(repository, commit),
    titles: linesOf(log)
      .map((title) => `"${oneLine(title, 80)}"`)
      .join(', '),
  };
}
