import { addParser } from '../code/syntax/parse.ts';
import { c } from './c/index.ts';
import { go } from './go/index.ts';
import { java } from './java/index.ts';
import { javascript } from './javascript/index.ts';
import type { Ecosystem } from './parts/ecosystem.ts';
import type { Language } from './parts/language.ts';
import { python } from './python/index.ts';
import { ruby } from './ruby/index.ts';
import { rust } from './rust/index.ts';

/** Where a folder holds several projects, the earlier language gives the test command. */
export const LANGUAGES: readonly Language[] = [go, java, javascript, python, rust, ruby, c];

export const ECOSYSTEMS: readonly Ecosystem[] = LANGUAGES.map(({ ecosystem }) => ecosystem);

for (const { parser, library } of LANGUAGES.flatMap(({ grammars }) => grammars)) {
  if (library) addParser(parser, library);
}
