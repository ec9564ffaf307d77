import c from '@ast-grep/lang-c';
import cpp from '@ast-grep/lang-cpp';
import type { Grammar } from '../../code/syntax/grammar.ts';

const INLINE_TEST = /^#\s*if.*TEST[\s\S]*\bmain\s*\(/;

const plain: Grammar = {
  language: 'c',
  parser: 'c',
  library: c,
  files: /\.c$/,
  kinds: {
    comment: ['comment'],
    string: ['string_literal'],
    number: ['number_literal'],
    call: ['call_expression'],
    function: ['function_definition'],
    handler: [],
    import: ['preproc_include'],
  },
  inlineTests: (root) => root.namedChildren().filter((item) => INLINE_TEST.test(item.text())),
};

export const grammars: Grammar[] = [
  plain,
  {
    ...plain,
    parser: 'cpp',
    library: cpp,
    files: /\.(h|hh|hpp|hxx|cc|cpp|cxx)$/,
    kinds: { ...plain.kinds, handler: ['catch_clause'] },
  },
];
