import library from '@ast-grep/lang-java';
import type { Grammar } from '../../code/syntax/grammar.ts';

export const grammars: Grammar[] = [
  {
    language: 'java',
    parser: 'java',
    library,
    files: /\.java$/,
    kinds: {
      comment: ['line_comment', 'block_comment'],
      string: ['string_literal'],
      number: ['decimal_integer_literal', 'hex_integer_literal', 'decimal_floating_point_literal'],
      call: ['method_invocation', 'object_creation_expression'],
      function: ['method_declaration'],
      handler: ['catch_clause'],
      import: ['import_declaration'],
    },
  },
];
