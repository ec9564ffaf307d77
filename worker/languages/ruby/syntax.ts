import library from '@ast-grep/lang-ruby';
import type { Grammar } from '../../code/syntax/grammar.ts';

export const grammars: Grammar[] = [
  {
    language: 'ruby',
    parser: 'ruby',
    library,
    files: /\.(rb|rake)$/,
    kinds: {
      comment: ['comment'],
      string: ['string'],
      number: ['integer', 'float'],
      call: ['call'],
      function: ['method', 'singleton_method'],
      handler: ['rescue'],
      import: [],
    },
    hasTitledBody: (call) =>
      call.field('block') !== null && /^(RSpec\.)?(describe|context|it|specify|test)\b/.test(call.text()),
  },
];
