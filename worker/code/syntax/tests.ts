import type { SgNode } from '@ast-grep/napi';
import type { TestResult } from '../../../src/domain/check-run.ts';
import {
  argumentsOf,
  calleeOf,
  contentOf,
  find,
  findKinds,
  functionName,
  is,
  kindOf,
  type Source,
  spans,
} from './source.ts';

/** A function, or a titled callback such as `it('…', () => {})`, that may be a test. */
export interface Definition {
  name: string;
  /** With its decorators, which hold a parametrised test's rows. */
  node: SgNode;
  titled: boolean;
}

export function definitionsIn(source: Source): Definition[] {
  const functions = find(source, 'function').flatMap((node) => {
    const name = functionName(node);
    const holder = node.parent();
    const whole = holder && kindOf(holder) === 'decorated_definition' ? holder : node;
    return name ? [{ name, node: whole, titled: false }] : [];
  });
  const { hasTitledBody } = source.grammar;
  if (!hasTitledBody) return functions;
  const titled = find(source, 'call').flatMap((node) => {
    const [title] = argumentsOf(node);
    if (!title || !is(source, 'string', title) || !hasTitledBody(node)) return [];
    return [{ name: contentOf(title), node, titled: true }];
  });
  return [...functions, ...titled];
}

/** Whether a runner's name for a test refers to this definition, or to a suite that it defines. */
export function defines({ name, titled }: Definition, test: Pick<TestResult, 'name'>): boolean {
  if (!titled) return test.name.split(/[^\w$]+/).includes(name);
  const fixedParts = name.replace(/\\(['"`])/g, '$1').split(/\$\{[^}]*\}|%[a-z#]|\$\w+/);
  return fixedParts.some((part) => part.trim() !== '') && fixedParts.every((part) => test.name.includes(part));
}

/** The innermost first. */
export function definitionsAround(definitions: readonly Definition[], line: number): Definition[] {
  return definitions
    .filter(({ node }) => spans(node, line))
    .sort((a, b) => b.node.range().start.index - a.node.range().start.index);
}

/** The definition whose name comes last in the test's, since suites come first. */
export function definitionOf(definitions: readonly Definition[], test: TestResult): Definition | undefined {
  const end = ({ name }: Definition): number => test.name.lastIndexOf(name) + name.length;
  const candidates = definitions.filter((definition) => defines(definition, test));
  const titled = candidates.filter((definition) => definition.titled);
  return (titled.length > 0 ? titled : candidates).sort((a, b) => end(b) - end(a) || b.name.length - a.name.length)[0];
}

const ASSERTING = /\b(assert|expect|check|require|should|verify)|assert|^t\.(?!test$|end$|plan$|Run$|Log|Helper)/i;

export function assertionCount(source: Source): number {
  const calls = find(source, 'call').map(calleeOf);
  const statements = findKinds(source.root, source.grammar.assertStatements ?? []);
  return statements.length + calls.filter((callee) => callee !== 'require' && ASSERTING.test(callee)).length;
}

/** The top-level items of a source file that are tests. */
export function inlineTests(source: Source): SgNode[] {
  return source.grammar.inlineTests?.(source.root) ?? [];
}
