import { listSome, oneLine } from '../../src/domain/text.ts';
import { isTestFile } from '../evidence/project.ts';
import type { Repository } from '../git/repository.ts';

/** Words that look like code: in backticks, called, or in camelCase or snake_case. */
const CODE_WORD = /`[-.]*([A-Za-z_][\w-]{2,})|\b([A-Za-z_]\w{2,})\(|\b([A-Za-z][a-z\d]+[A-Z]\w*|[A-Za-z\d]+_\w+)\b/g;
export const DEFINITION = /\b(function|def|class|func|fn|struct|interface|type|impl)\b|^\s*[\w$#]+\(.*\{$/;
const MOST_WORDS = 8;
const LINES_PER_WORD = 5;

export interface Hit {
  path: string;
  line: number;
  text: string;
}

export interface Mention {
  word: string;
  hits: Hit[];
}

export function isComment(line: string): boolean {
  return /^\s*(\/\/|\/?\*|#(?!\w+\()|>>>)/.test(line);
}

async function search(repository: Repository, commit: string, word: string): Promise<Hit[]> {
  const found = await repository.git(['grep', '-nIwFz', '-m40', '-e', word, commit]).then(String, () => '');
  return found.split('\n').map((row) => {
    const [name = '', line = '', text = ''] = row.split('\0');
    return { path: name.slice(commit.length + 1), line: Number(line), text };
  });
}

/** Where in `files` the report's names occur. */
export async function findMentions(
  repository: Repository,
  commit: string,
  files: ReadonlySet<string>,
  report: string,
): Promise<Mention[]> {
  const words = new Set([...report.matchAll(CODE_WORD)].map((match) => match[1] ?? match[2] ?? match[0]));
  const mentions: Mention[] = [];
  for (const word of [...words].slice(0, MOST_WORDS)) {
    const hits = (await search(repository, commit, word)).filter(({ path }) => files.has(path));
    if (hits.length > 0) mentions.push({ word, hits });
  }
  return mentions;
}

export function describeMention({ word, hits }: Mention): string {
  const inSource = hits.filter((hit) => !isTestFile(hit.path) && !isComment(hit.text));
  const definitions = inSource.filter((hit) => DEFINITION.test(hit.text));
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
