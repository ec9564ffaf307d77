import { listSome, oneLine } from '../../src/domain/text.ts';
import type { Repository } from '../code/git/repository.ts';
import { kindOf, lineOf } from '../code/syntax/source.ts';
import { isTestFile } from '../languages/file-roles.ts';
import { parseSource } from '../languages/sources.ts';
import { isComment, isDefinition } from '../observe/evidence/code-lines.ts';

/** Words that look like code: in backticks, called, or in camelCase or snake_case. */
const CODE_WORD = /`[-.]*([A-Za-z_][\w-]{2,})|\b([A-Za-z_]\w{2,})\(|\b([A-Za-z][a-z\d]+[A-Z]\w*|[A-Za-z\d]+_\w+)\b/g;
const COMPOUND = /[a-z\d][A-Z]|\w[-_]\w/;
const SOURCE_FILE = /\.([cm]?[jt]sx?|py|go|rs|java|kt|c|cc|cpp|cxx|h|hpp|rb|php|cs|swift|sh)$/;
const ASIDE = /(^|\/)(\.|docs?\/|_?examples?\/|dist\/|vendor\/|(bench|perf)[\w-]*\/|website\/)|\.min\.js$|\.d\.ts$/;
const MOST_WORDS = 8;
const LINES_PER_WORD = 5;

interface Hit {
  path: string;
  line: string;
  text: string;
}

type ReadFile = (path: string) => Promise<string | null>;

export interface Orientation {
  text: string;
  /** The source files that it points to. */
  files: string[];
}

/** The lines of the project's own code that hold one of the words. */
export async function searchSource(repository: Repository, commit: string, words: readonly string[]): Promise<Hit[]> {
  const patterns = words.flatMap((word) => ['-e', word]);
  const found = await repository.git(['grep', '-nIwFz', '-m40', ...patterns, commit]).then(String, () => '');
  return found.split('\n').flatMap((row) => {
    const [name = '', line = '', text = ''] = row.split('\0');
    const path = name.slice(commit.length + 1);
    return SOURCE_FILE.test(path) ? [{ path, line, text }] : [];
  });
}

function defines(word: string, { text }: Hit): boolean {
  const assigned = new RegExp(`\\b${word}\\s*[:=]\\s*(async\\s*)?(function\\b|\\(.*\\)\\s*=>)`);
  const beforeItsParameters = new RegExp(`^(func \\(.*?\\))?[^(=]*\\b${word}\\b`);
  return assigned.test(text) || (isDefinition(text) && beforeItsParameters.test(text));
}

/** Only the parser can tell a name from a keyword, or from a word in a string. Without one, the line is believed. */
async function isName(word: string, { path, line }: Hit, read: ReadFile): Promise<boolean> {
  const source = parseSource(path, await read(path));
  if (!source) return true;
  const tokens = source.root.findAll({ rule: { regex: `^${word}$` } });
  return tokens.some((token) => lineOf(token) === Number(line) && /identifier|constant/.test(kindOf(token)));
}

/** A word says where to look when the project defines it in few places, or when it is too particular to be common. */
async function linesFor(word: string, hits: readonly Hit[], read: ReadFile): Promise<Hit[]> {
  const inSource = hits.filter((hit) => !isTestFile(hit.path) && !isComment(hit.text));
  const candidates = inSource.filter((hit) => defines(word, hit));
  if (candidates.length > LINES_PER_WORD) return [];
  const areNames = await Promise.all(candidates.map((hit) => isName(word, hit, read)));
  const definitions = candidates.filter((_, index) => areNames[index]);
  const telling = definitions.length > 0 || (COMPOUND.test(word) && inSource.length <= LINES_PER_WORD * 2);
  return telling ? [...new Set([...definitions, ...inSource])].slice(0, LINES_PER_WORD) : [];
}

/** What the agent would spend its first turn on: where the report's names are defined, used and tested. */
export async function orientation(repository: Repository, commit: string, report: string): Promise<Orientation> {
  const words = [...new Set([...report.matchAll(CODE_WORD)].map((match) => match[1] ?? match[2] ?? match[0]))];
  const lines: string[] = [];
  const files: string[] = [];
  for (const word of words.slice(0, MOST_WORDS)) {
    const hits = (await searchSource(repository, commit, [word])).filter((hit) => !ASIDE.test(hit.path));
    const shown = await linesFor(word, hits, (path) => repository.readFile(commit, path));
    if (shown.length === 0) continue;
    const inTests = hits.filter((hit) => isTestFile(hit.path));
    const places = inTests.flatMap(({ path, line }, index) =>
      inTests[index - 1]?.path === path ? [] : [`${path}:${line}`],
    );
    lines.push(`${word}:`, ...shown.map(({ path, line, text }) => `  ${path}:${line}: ${oneLine(text, 100)}`));
    if (places.length > 0) lines.push(`  tests: ${listSome(places, 3)}`);
    files.push(...shown.map(({ path }) => path));
  }
  return { text: lines.join('\n'), files };
}
