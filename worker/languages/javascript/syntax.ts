import type { Grammar } from '../../code/syntax/grammar.ts';
import { argumentsOf, calleeOf, kindOf } from '../../code/syntax/source.ts';

const FUNCTIONS = ['function_declaration', 'function_expression', 'arrow_function', 'method_definition'];
const INLINE_TEST = /^(if \(import\.meta\.vitest\b|(test|it|describe)(\.\w+)?\(\s*['"`])/;

const common: Omit<Grammar, 'parser' | 'files'> = {
  language: 'javascript',
  kinds: {
    comment: ['comment'],
    string: ['string', 'template_string'],
    number: ['number'],
    call: ['call_expression', 'new_expression'],
    function: FUNCTIONS,
    handler: ['catch_clause'],
    import: ['import_statement'],
  },
  hasTitledBody: (call) =>
    argumentsOf(call).some((argument) => FUNCTIONS.includes(kindOf(argument))) && !/\.(on|once)$/.test(calleeOf(call)),
  inlineTests: (root) => root.namedChildren().filter((item) => INLINE_TEST.test(item.text())),
};

export const grammars: Grammar[] = [
  { ...common, parser: 'JavaScript', files: /\.[cm]?jsx?$/ },
  { ...common, parser: 'TypeScript', files: /\.[cm]?ts$/ },
  { ...common, parser: 'Tsx', files: /\.tsx$/ },
];
