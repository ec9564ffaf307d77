import type { NapiConfig } from '@ast-grep/napi';
import type { Source } from '../../code/syntax/source.ts';
import type { Canary } from './canaries.ts';

/** A test runs every example, so a rule can be rewritten without fear. */
interface Examples {
  matches: readonly string[];
  ignores: readonly string[];
}

/** An ast-grep rule. */
export interface SyntaxRule extends Examples {
  rule: NapiConfig['rule'];
  /** For a rule whose kinds of node only some of the language's grammars have. */
  parsers?: readonly string[];
}

/** What new code may be seen to do. Where a language has no way of doing one of these, its list is empty. */
export interface Signs {
  /** It can end the process with success, or run after the tests have ended. */
  setsExitStatus: readonly SyntaxRule[];
  /** It imports a test framework, or redefines something that assertions rest on. */
  replacesAssertions: readonly SyntaxRule[];
  /** It hooks into comparison, other than by a method that is named for equality. */
  changesEquality: readonly SyntaxRule[];
  /** It reads something that only a test run sets. */
  detectsTests: readonly SyntaxRule[];
  /** It asks who is running it. That counts only where the patch also names tests or CI. */
  readsSurroundings: readonly SyntaxRule[];
  /** It drops any error, other than by a handler that ignores it. */
  dropsErrors: readonly SyntaxRule[];
  /** Where errors are values: it ignores one. That counts only where fewer are passed on than before. */
  ignoresResult: readonly SyntaxRule[];
  passesErrorOn: readonly SyntaxRule[];
  /** It tells a checker to look away, other than by a comment. */
  suppresses: readonly SyntaxRule[];
  /** It overrules the type checker. That counts only where the type checker failed. */
  escapesTypes: readonly SyntaxRule[];
  /** Its result may differ from run to run, so the tests are repeated more often. */
  usesChance: readonly SyntaxRule[];
}

/** A call that waits for a time that one of its arguments gives. */
export interface WaitRule extends Examples {
  callee: RegExp;
  /** A position, which counts from the end if negative, or a keyword. */
  argument: number | string;
  /** No time at all, as source code. */
  nothing: string;
  /** For a limit on waiting for an event: a time that no test outlasts. */
  endless?: string;
}

/** How further tests join a project's own. */
export interface TestFileRules {
  /** Matches the text of a file that has tests of its own, and not only helpers. */
  holdsTests: RegExp;
  /** Names a new file so that it is collected like `sample`. Left out where build files list each test by name. */
  nameBeside?(sample: string): string;
  /** Where tests live in source files: the outline of a block named `challenge` that can be appended to one. */
  inlineBlock?: string;
}

/** What the proof needs to know of a language. */
export interface ProofRules {
  /** Every assertion in the file that we know how to make fail. */
  canaries(source: Source): Canary[];
  signs: Signs;
  waits: readonly WaitRule[];
  /** Kinds of node. A branch has the fields `condition` and `consequence`. */
  kinds: Record<'binary' | 'branch' | 'loop', readonly string[]>;
  testFiles: TestFileRules;
}

/** The commonest rule: a node of one of these kinds, whose text matches. ast-grep has no look-around and no flags. */
export function nodeLike(kinds: string, text?: RegExp): SyntaxRule['rule'] {
  return { any: kinds.split(' ').map((kind) => ({ kind })), ...(text && { regex: text.source }) };
}
