import type { Grammar } from '../code/syntax/grammar.ts';
import { parseWith } from '../code/syntax/parse.ts';
import type { Source } from '../code/syntax/source.ts';
import type { Language } from './parts/language.ts';
import { LANGUAGES } from './registry.ts';

/** Larger files are generated or minified. */
const MAX_PARSED_CHARACTERS = 2_000_000;
const GRAMMARS = LANGUAGES.flatMap((language) => language.grammars);

export function grammarOf(path: string): Grammar | undefined {
  return GRAMMARS.find((grammar) => grammar.files.test(path));
}

export function languageOf(path: string): Language | undefined {
  const name = grammarOf(path)?.language;
  return LANGUAGES.find((language) => language.name === name);
}

export function parseSource(path: string, text: string | null): Source | null {
  const grammar = grammarOf(path);
  if (!grammar || text === null || text.length > MAX_PARSED_CHARACTERS) return null;
  return { path, text, grammar, root: parseWith(grammar.parser, text) };
}
