import type { Repository } from '../../code/git/repository.ts';
import { linesOf } from '../../code/lines.ts';
import { find, functionName, lineOf, proseOf, type Source } from '../../code/syntax/source.ts';
import { inlineTests } from '../../code/syntax/tests.ts';
import { isTestFile } from '../../languages/file-roles.ts';
import { grammarOf, parseSource } from '../../languages/sources.ts';

const NOT_OWN = /(^|\/)(node_modules|vendor|\.yarn)\/|\.min\.js$|\.d\.ts$|(^|\/)[\w.-]+\.config\.\w+$/;

/** Lines of a file, counting from 1, both ends included. */
export interface Span {
  file: string;
  start: number;
  end: number;
}

export interface FunctionSpan extends Span {
  /** Empty for a function without one. */
  name: string;
}

export interface CodeFile {
  lines: string[];
  source: Source | null;
  /** Outermost first. */
  functions: FunctionSpan[];
  /** Whether a line belongs to a test, which in Rust may share a file with the code. */
  isTest(line: number): boolean;
  /** Comments and docstrings of several lines. */
  prose: Span[];
}

/** The project's own code at the failing commit. */
export interface Project {
  readonly files: readonly string[];
  read(file: string): Promise<CodeFile>;
  /** The files outside the tests that hold any of these words. */
  mentioning(words: readonly string[]): Promise<string[]>;
}

export function holds({ start, end }: Span, line: number): boolean {
  return start <= line && line <= end;
}

/** The innermost named function around a line, or else the outermost of any kind. */
export function functionAround({ functions }: CodeFile, line: number): FunctionSpan | undefined {
  const around = functions.filter((span) => holds(span, line));
  return around.findLast((span) => span.name !== '') ?? around[0];
}

function parseFile(file: string, text: string): CodeFile {
  const source = parseSource(file, text);
  const spanOf = (node: Source['root']): Span => ({ file, start: lineOf(node), end: node.range().end.line + 1 });
  const tests = source ? inlineTests(source).map(spanOf) : [];
  const functions = source ? find(source, 'function') : [];
  return {
    lines: linesOf(text),
    source,
    functions: functions.map((node) => ({ ...spanOf(node), name: functionName(node) ?? '' })),
    isTest: (line) => isTestFile(file) || tests.some((span) => holds(span, line)),
    prose: source
      ? proseOf(source)
          .map(spanOf)
          .filter(({ start, end }) => end > start)
      : [],
  };
}

export async function openProject(repository: Repository, commit: string): Promise<Project> {
  const files = (await repository.listFiles(commit)).filter((file) => grammarOf(file) && !NOT_OWN.test(file));
  const parsed = new Map<string, Promise<CodeFile>>();
  return {
    files,
    read(file: string): Promise<CodeFile> {
      const code = parsed.get(file) ?? repository.readFile(commit, file).then((text) => parseFile(file, text ?? ''));
      parsed.set(file, code);
      return code;
    },
    async mentioning(words: readonly string[]): Promise<string[]> {
      if (words.length === 0) return [];
      const patterns = words.flatMap((word) => ['-e', word]);
      // git grep fails when nothing matches.
      const args = ['grep', '-lwFIz', ...patterns, commit];
      const found = await repository.git(args, { decidedBy: [commit] }).then(String, () => '');
      const named = new Set(found.split('\0').map((row) => row.slice(commit.length + 1)));
      return files.filter((file) => named.has(file) && !isTestFile(file));
    },
  };
}
