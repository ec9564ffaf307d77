import library from '@ast-grep/lang-go';
import type { Grammar } from '../../code/syntax/grammar.ts';

export const grammars: Grammar[] = [
  {
    language: 'go',
    parser: 'go',
    library,
    files: /\.go$/,
    kinds: {
      comment: ['comment'],
      string: ['interpreted_string_literal', 'raw_string_literal'],
      number: ['int_literal', 'float_literal'],
      call: ['call_expression'],
      function: ['function_declaration', 'method_declaration'],
      handler: [],
      import: ['import_declaration'],
    },
  },
];
