import awk from 'linguist-languages/data/Awk';
import csharp from 'linguist-languages/data/C_23_';
import dart from 'linguist-languages/data/Dart';
import elixir from 'linguist-languages/data/Elixir';
import haskell from 'linguist-languages/data/Haskell';
import kotlin from 'linguist-languages/data/Kotlin';
import lua from 'linguist-languages/data/Lua';
import perl from 'linguist-languages/data/Perl';
import php from 'linguist-languages/data/PHP';
import ruby from 'linguist-languages/data/Ruby';
import scala from 'linguist-languages/data/Scala';
import shell from 'linguist-languages/data/Shell';
import svelte from 'linguist-languages/data/Svelte';
import swift from 'linguist-languages/data/Swift';
import vue from 'linguist-languages/data/Vue';
import zig from 'linguist-languages/data/Zig';

// Named one by one: the whole catalogue takes half a second to load.
const LANGUAGES = [
  awk,
  csharp,
  dart,
  elixir,
  haskell,
  kotlin,
  lua,
  php,
  perl,
  ruby,
  scala,
  shell,
  swift,
  vue,
  svelte,
  zig,
];

/** The extensions of languages that we cannot parse, as GitHub's Linguist knows them. */
export const OTHER_CODE: ReadonlySet<string> = new Set(LANGUAGES.flatMap(({ extensions }) => extensions));
