import { listSome, oneLine } from '../../src/domain/text.ts';
import type { Repository } from '../code/git/repository.ts';
import { isTestFile } from '../languages/file-roles.ts';
import { isComment, isDefinition } from '../observe/evidence/code-lines.ts';

/** Words that look like code: in backticks, called, or in camelCase or snake_case. */
const CODE_WORD = /`[-.]*([A-Za-z_][\w-]{2,})|\b([A-Za-z_]\w{2,})\(|\b([A-Za-z][a-z\d]+[A-Z]\w*|[A-Za-z\d]+_\w+)\b/g;
const SOURCE_FILE = /\.([cm]?[jt]sx?|py|go|rs|java|kt|c|cc|cpp|cxx|h|hpp|rb|php|cs|swift|sh)$/;
const ASIDE = /(^|\/)(\.|docs?\/|_?examples?\/|dist\/|vendor\/|(bench|perf)[\w-]*\/|website\/)|\.min\.js$|\.d\.ts$/;
const MOST_WORDS = 8;
const LINES_PER_WORD = 5;
const MOST_FILES = 40;

interface Hit {
  path: string;
  line: string;
  text: string;
}

async function search(repository: Repository, commit: string, word: string): Promise<Hit[]> {
  const found = await repository.git(['grep', '-nIwFz', '-m40', '-e', word, commit]).then(String, () => '');
  return found.split('\n').flatMap((row) => {
    const [name = '', line = '', text = ''] = row.split('\0');
    const path = name.slice(commit.length + 1);
    return SOURCE_FILE.test(path) && !ASIDE.test(path) ? [{ path, line, text }] : [];
  });
}

function describeWord(word: string, hits: readonly Hit[]): string {
  const inSource = hits.filter((hit) => !isTestFile(hit.path) && !isComment(hit.text));
  const definitions = inSource.filter((hit) => isDefinition(hit.text));
  const shown = [...new Set([...definitions, ...inSource])].slice(0, LINES_PER_WORD);
  const inTests = hits.filter((hit) => isTestFile(hit.path));
  const firstInEachTest = inTests.filter((hit, index) => inTests[index - 1]?.path !== hit.path);
  const places = firstInEachTest.map(({ path, line }) => `${path}:${line}`);
  return [
    `${word}:`,
    ...shown.map(({ path, line, text }) => `  ${path}:${line}: ${oneLine(text, 100)}`),
    ...(inSource.length > shown.length ? [`  and ${inSource.length - shown.length} more lines`] : []),
    ...(places.length > 0 ? [`  tests: ${listSome(places, 3)}`] : []),
  ].join('\n');
}

function describeLayout(files: readonly string[]): string {
  const code = files.filter((file) => SOURCE_FILE.test(file) && !ASIDE.test(file));
  const source = code.filter((file) => !isTestFile(file));
  const describe = (group: string[]): string => {
    const folders = new Set(group.map((file) => file.replace(/[^/]*$/, '') || './'));
    return listSome(group.length <= MOST_FILES ? group : [...folders].sort((a, b) => a.length - b.length), MOST_FILES);
  };
  return `Source: ${describe(source) || 'none found'}\nTests: ${describe(code.filter(isTestFile)) || 'none found'}`;
}

/** What the agent would spend its first turn on: the project's layout, and where the report's words occur in it. */
export async function orientation(repository: Repository, commit: string, report: string): Promise<string> {
  const words = [...new Set([...report.matchAll(CODE_WORD)].map((match) => match[1] ?? match[2] ?? match[0]))];
  const mentions: string[] = [];
  for (const word of words.slice(0, MOST_WORDS)) {
    const hits = await search(repository, commit, word);
    if (hits.length > 0) mentions.push(describeWord(word, hits));
  }
  return [describeLayout(await repository.listFiles(commit)), ...mentions].join('\n');
}
