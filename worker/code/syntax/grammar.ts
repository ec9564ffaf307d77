import type { DynamicLangRegistrations, SgNode } from '@ast-grep/napi';

export type Construct = 'comment' | 'string' | 'number' | 'call' | 'function' | 'handler' | 'import';

/** One tree-sitter grammar, and what it calls each construct. */
export interface Grammar {
  /** The name of its language's folder. */
  language: string;
  parser: string;
  /** The compiled parser, for those that ast-grep does not have built in. */
  library?: DynamicLangRegistrations[string];
  files: RegExp;
  kinds: Record<Construct, readonly string[]>;
  /** The kinds of statement that assert without a call. */
  assertStatements?: readonly string[];
  /** A string that stands alone as a statement is documentation. */
  hasDocstrings?: boolean;
  /** Whether this call, whose first argument is a string, gives a title to a body of code, as `it('…', …)` does. */
  hasTitledBody?(call: SgNode): boolean;
  /** The top-level items that are tests, in a file that also holds the code. */
  inlineTests?(root: SgNode): SgNode[];
}
