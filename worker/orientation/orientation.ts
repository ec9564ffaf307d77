import { listSome } from '../../src/domain/text.ts';
import { isTestFile } from '../evidence/project.ts';
import type { Repository } from '../git/repository.ts';
import { describeMention, findMentions, type Mention } from './code-words.ts';
import { excerptsFor } from './excerpts.ts';

const SOURCE_FILE = /\.([cm]?[jt]sx?|py|go|rs|java|kt|c|cc|cpp|cxx|h|hpp|rb|php|cs|swift|sh)$/;
const ASIDE = /(^|\/)(\.|docs?\/|_?examples?\/|dist\/|vendor\/|(bench|perf)[\w-]*\/|website\/)|\.min\.js$|\.d\.ts$/;
const MOST_LISTED = 40;

export interface Orientation {
  /** The project's files, and where the report's names occur in them. */
  layout: string;
  excerpts: string;
}

function describeFiles(files: readonly string[]): string {
  const folders = [...new Set(files.map((file) => file.replace(/[^/]*$/, '') || './'))];
  const listed = files.length <= MOST_LISTED ? files : folders.sort((a, b) => a.length - b.length);
  return listSome(listed, MOST_LISTED) || 'none found';
}

/** Files with the report's names come first, and a name that few files have counts for more. */
function likeliestFirst(files: readonly string[], mentions: readonly Mention[]): string[] {
  const weights = new Map<string, number>();
  for (const { hits } of mentions) {
    const paths = new Set(hits.map(({ path }) => path));
    for (const path of paths) weights.set(path, (weights.get(path) ?? 0) + 1 / paths.size);
  }
  return files.toSorted((a, b) => (weights.get(b) ?? 0) - (weights.get(a) ?? 0));
}

/** What the agent would spend its first turn on. */
export async function orientation(repository: Repository, commit: string, report: string): Promise<Orientation> {
  const code = (await repository.listFiles(commit)).filter((file) => SOURCE_FILE.test(file) && !ASIDE.test(file));
  const mentions = await findMentions(repository, commit, new Set(code), report);
  const excerpts = report === '' ? [] : await excerptsFor(repository, commit, likeliestFirst(code, mentions), report);
  const layout = [
    `Source: ${describeFiles(code.filter((file) => !isTestFile(file)))}`,
    `Tests: ${describeFiles(code.filter(isTestFile))}`,
    ...mentions.map(describeMention),
  ];
  return { layout: layout.join('\n'), excerpts: excerpts.join('\n\n') };
}
