import type { SgNode } from '@ast-grep/napi';
import type { TestResult } from '../../../src/domain/check-run.ts';
import type { Language } from './grammars.ts';
import { argumentsOf, calleeOf, contentOf, find, functionName, is, kindOf, type Source, spans } from './source.ts';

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
  if (source.grammar.language !== 'javascript') return functions;
  const titled = find(source, 'call').flatMap((node) => {
    const [title, ...rest] = argumentsOf(node);
    const hasBody = rest.some((argument) => is(source, 'function', argument));
    if (!title || !hasBody || !is(source, 'string', title) || /\.(on|once)$/.test(calleeOf(node))) return [];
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
  const statements = source.grammar.language === 'python' ? (source.text.match(/^\s*assert\b/gm) ?? []) : [];
  return statements.length + calls.filter((callee) => callee !== 'require' && ASSERTING.test(callee)).length;
}

const INLINE_TEST: Partial<Record<Language, RegExp>> = {
  javascript: /^(if \(import\.meta\.vitest\b|(test|it|describe)(\.\w+)?\(\s*['"`])/,
  python: /^(@.*\n)*(def test_|class \w+\((unittest\.)?TestCase\)|if __name__ == .*\n[\s\S]*\bassert\b)/,
  c: /^#\s*if.*TEST[\s\S]*\bmain\s*\(/,
};

function rustInlineTests(source: Source): SgNode[] {
  const tests: SgNode[] = [];
  let attributes: SgNode[] = [];
  for (const item of source.root.namedChildren()) {
    if (kindOf(item) === 'attribute_item') attributes.push(item);
    if (kindOf(item) === 'attribute_item' || is(source, 'comment', item)) continue;
    const marks = attributes.map((attribute) => attribute.text()).join('');
    const holdsTests = /#\[(\w+::)?\w*test\b/.test(marks + item.text()) || item.text().endsWith(';');
    const isModule = kindOf(item) === 'mod_item' && /\bcfg\b.*\btest\b/.test(marks) && holdsTests;
    if (isModule || /#\[(\w+::)?test\b/.test(marks)) tests.push(...attributes, item);
    attributes = [];
  }
  return tests;
}

/** The top-level items of a source file that are tests. */
export function inlineTests(source: Source): SgNode[] {
  if (source.grammar.language === 'rust') return rustInlineTests(source);
  const opening = INLINE_TEST[source.grammar.language];
  return opening ? source.root.namedChildren().filter((item) => opening.test(item.text())) : [];
}
