import library from '@ast-grep/lang-rust';
import type { SgNode } from '@ast-grep/napi';
import type { Grammar } from '../../code/syntax/grammar.ts';
import { kindOf } from '../../code/syntax/source.ts';

function inlineTests(root: SgNode): SgNode[] {
  const tests: SgNode[] = [];
  let attributes: SgNode[] = [];
  for (const item of root.namedChildren()) {
    if (kindOf(item) === 'attribute_item') attributes.push(item);
    if (kindOf(item) === 'attribute_item' || kindOf(item).endsWith('comment')) continue;
    const marks = attributes.map((attribute) => attribute.text()).join('');
    const holdsTests = /#\[(\w+::)?\w*test\b/.test(marks + item.text()) || item.text().endsWith(';');
    const isModule = kindOf(item) === 'mod_item' && /\bcfg\b.*\btest\b/.test(marks) && holdsTests;
    if (isModule || /#\[(\w+::)?test\b/.test(marks)) tests.push(...attributes, item);
    attributes = [];
  }
  return tests;
}

export const grammars: Grammar[] = [
  {
    language: 'rust',
    parser: 'rust',
    library,
    files: /\.rs$/,
    kinds: {
      comment: ['line_comment', 'block_comment'],
      string: ['string_literal', 'raw_string_literal'],
      number: ['integer_literal', 'float_literal'],
      call: ['call_expression', 'macro_invocation'],
      function: ['function_item'],
      handler: [],
      import: ['use_declaration'],
    },
    inlineTests,
  },
];
