import { lineOf } from '../../../code/syntax/source.ts';
import { definitionOf, definitionsAround, definitionsIn } from '../../../code/syntax/tests.ts';
import { isTestFile } from '../../../languages/file-roles.ts';
import { callLeads, callsIn } from '../calls.ts';
import type { Findings, Gatherer, Inquiry } from '../gatherer.ts';
import { excerpt, linesIn, listing, sizeOf } from '../listing.ts';
import { holds, type Span } from '../project.ts';

const LIMIT = 1100;
/** For the functions that the test calls, those that they call, and so on. */
const CALL_WEIGHTS = [0.4, 0.25, 0.15];

/** The test around a line that the failure names, or else the one that has the failing test's name. */
async function findTest({ project, failures: [test], leads, run }: Inquiry): Promise<Span | undefined> {
  const named = leads.filter((lead) => (test?.file ? lead.file === test.file : isTestFile(lead.file)));
  const started = project.files.find((file) => run.command.split(/[\s'"]/).includes(file) && isTestFile(file));
  const file = test?.file ?? named.at(-1)?.file ?? leads.at(-1)?.file ?? started;
  if (!file || !project.files.includes(file)) return undefined;
  const { source, lines, isTest } = await project.read(file);
  const definitions = source ? definitionsIn(source) : [];
  const line = leads.findLast((lead) => lead.file === file)?.line;
  const around = line === undefined ? [] : definitionsAround(definitions, line);
  const node = (test && (definitionOf(around, test) ?? definitionOf(definitions, test)))?.node ?? around[0]?.node;
  const span = node
    ? { file, start: lineOf(node), end: node.range().end.line + 1 }
    : { file, start: 1, end: lines.length };
  return isTest(span.end) || (test && node) ? span : undefined;
}

async function gather(inquiry: Inquiry): Promise<Findings> {
  const { project, leads } = inquiry;
  const test = await findTest(inquiry);
  if (!test) return {};
  const code = await project.read(test.file);
  const focus = leads.filter(({ file, line }) => file === test.file && holds(test, line)).map(({ line }) => line);
  const lines = excerpt(code, test, focus, LIMIT);
  const called = callsIn(code, lines);
  for (const helper of code.functions.filter(({ name, start }) => called.includes(name) && code.isTest(start))) {
    const more = linesIn(code, helper).filter((line) => !lines.includes(line));
    if (sizeOf(code, [...lines, ...more]) <= LIMIT) lines.push(...more);
  }
  // A test's title often names its subject, which it may reach only through other functions.
  const mentioned = inquiry.failures[0]?.name.match(/\b[a-z]+[A-Z]\w*|(?<=\btest_)\w+/g) ?? [];
  return {
    items: [listing(test.file, code, lines)],
    leads: await callLeads(project, [...callsIn(code, lines), ...mentioned], CALL_WEIGHTS),
  };
}

/** The failing test, with the helpers beside it that it calls. */
export const testSource: Gatherer = {
  name: 'test source',
  symptoms: ['failure', 'timeout', 'hang', 'intermittent'],
  gather,
};
