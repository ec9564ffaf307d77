import c from '@ast-grep/lang-c';
import cpp from '@ast-grep/lang-cpp';
import go from '@ast-grep/lang-go';
import java from '@ast-grep/lang-java';
import python from '@ast-grep/lang-python';
import rust from '@ast-grep/lang-rust';
import { registerDynamicLanguage } from '@ast-grep/napi';

// ast-grep takes its extra parsers once for the whole process.
registerDynamicLanguage({ c, cpp, go, java, python, rust });

export type Language = 'javascript' | 'python' | 'go' | 'rust' | 'c' | 'java';
export type Construct = 'comment' | 'string' | 'number' | 'call' | 'function' | 'handler' | 'import';

/** What one tree-sitter grammar calls each construct. */
export interface Grammar {
  language: Language;
  parser: string;
  files: RegExp;
  kinds: Record<Construct, readonly string[]>;
}

const JAVASCRIPT: Grammar['kinds'] = {
  comment: ['comment'],
  string: ['string', 'template_string'],
  number: ['number'],
  call: ['call_expression', 'new_expression'],
  function: ['function_declaration', 'function_expression', 'arrow_function', 'method_definition'],
  handler: ['catch_clause'],
  import: ['import_statement'],
};

const C: Grammar['kinds'] = {
  comment: ['comment'],
  string: ['string_literal'],
  number: ['number_literal'],
  call: ['call_expression'],
  function: ['function_definition'],
  handler: [],
  import: ['preproc_include'],
};

const GRAMMARS: readonly Grammar[] = [
  { language: 'javascript', parser: 'JavaScript', files: /\.[cm]?jsx?$/, kinds: JAVASCRIPT },
  { language: 'javascript', parser: 'TypeScript', files: /\.[cm]?ts$/, kinds: JAVASCRIPT },
  { language: 'javascript', parser: 'Tsx', files: /\.tsx$/, kinds: JAVASCRIPT },
  { language: 'c', parser: 'c', files: /\.c$/, kinds: C },
  { language: 'c', parser: 'cpp', files: /\.(h|hh|hpp|hxx|cc|cpp|cxx)$/, kinds: { ...C, handler: ['catch_clause'] } },
  {
    language: 'python',
    parser: 'python',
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
  },
  {
    language: 'go',
    parser: 'go',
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
  {
    language: 'rust',
    parser: 'rust',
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
  },
  {
    language: 'java',
    parser: 'java',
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

export function grammarOf(path: string): Grammar | undefined {
  return GRAMMARS.find((grammar) => grammar.files.test(path));
}
