import library from '@ast-grep/lang-python';
import type { Grammar } from '../../code/syntax/grammar.ts';

const INLINE_TEST = /^(@.*\n)*(def test_|class \w+\((unittest\.)?TestCase\)|if __name__ == .*\n[\s\S]*\bassert\b)/;

export const grammars: Grammar[] = [
  {
    language: 'python',
    parser: 'python',
    library,
    files: /\.pyi?$/,
    kinds: {
      comment: ['comment'],
      string: ['string'],
      number: ['integer', 'float'],
      call: ['call'],
      function: ['function_definition'],
      handler: ['except_clause'],
      import: ['import_statement', 'import_from_statement'],
    },
    assertStatements: ['assert_statement'],
    hasDocstrings: true,
    inlineTests: (root) => root.namedChildren().filter((item) => INLINE_TEST.test(item.text())),
  },
];
