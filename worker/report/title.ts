import type { Repository } from '../code/git/repository.ts';
import { nullIfRefused } from '../code/git/run-git.ts';

const CONVENTIONAL = /^(build|chore|ci|deps|docs|feat|fix|perf|refactor|revert|style|test)(\([^)]+\))?!?: \S/;
/** Any prefix of that shape may be one of the project's own types. */
const TYPED = /^[a-z]+(\([^)]+\))?!?: \S/;
const ENFORCERS = [
  'config-conventional',
  'action-semantic-pull-request',
  'conventional-pre-commit',
  'cz_conventional_commits',
];
const SETTINGS = ['.github', '*commitlint*', 'package.json', 'pyproject.toml', '.pre-commit-config.yaml', '.cz.*'];
const SAMPLE = 20;
const MAJORITY = 0.6;

/** People's titles, newest first. Bots follow their own settings, whatever the project does. */
export async function recentTitles(repository: Repository, commit: string): Promise<string[]> {
  const log = String(await repository.git(['log', '--no-merges', `-${SAMPLE * 5}`, '--format=%an%x00%s', commit]));
  const commits = log.split('\n').map((line) => line.split('\0'));
  return commits
    .flatMap(([author = '', title]) => (title && !author.endsWith('[bot]') ? [title] : []))
    .slice(0, SAMPLE);
}

export async function usesConventionalCommits(repository: Repository, commit: string): Promise<boolean> {
  const titles = await recentTitles(repository, commit);
  if (titles.filter((title) => CONVENTIONAL.test(title)).length > titles.length * MAJORITY) return true;
  const search = ['grep', '-qF', ...ENFORCERS.flatMap((name) => ['-e', name]), commit, '--', ...SETTINGS];
  return (await repository.git(search).catch(nullIfRefused)) !== null;
}

/** Gives a title the type that Conventional Commits asks for, unless it has one. */
export function withType(title: string, type: 'fix' | 'style'): string {
  if (TYPED.test(title)) return title;
  const subject = title.replace(/^fix:? /i, '').replace(/\.$/, '');
  return `${type}: ${subject.replace(/^[A-Z](?=[a-z]* )/, (initial) => initial.toLowerCase())}`;
}
