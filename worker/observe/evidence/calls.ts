import type { Lead } from './gatherer.ts';
import { linesIn } from './listing.ts';
import type { CodeFile, FunctionSpan, Project } from './project.ts';

const MOST_FILES = 40;

export function callsIn(code: CodeFile, lines: readonly number[]): string[] {
  const text = lines.map((line) => code.lines[line - 1]).join('\n');
  return [...new Set([...text.matchAll(/([A-Za-z_$][\w$]*)\s*\(/g)].map(([, name = '']) => name))];
}

async function functionsNamed(project: Project, names: readonly string[]): Promise<FunctionSpan[]> {
  const files = (await project.mentioning(names)).slice(0, MOST_FILES);
  const found: FunctionSpan[] = [];
  for (const file of files)
    found.push(...(await project.read(file)).functions.filter(({ name }) => names.includes(name)));
  return found;
}

/** A name that several functions share says less about each. */
export async function callLeads(
  project: Project,
  names: readonly string[],
  weights: readonly number[],
): Promise<Lead[]> {
  const [weight, ...deeper] = weights;
  if (weight === undefined) return [];
  const functions = await functionsNamed(project, names);
  const namesakes = (name: string): number => functions.filter((other) => other.name === name).length;
  const next = new Set<string>();
  for (const span of functions.filter(({ name }) => namesakes(name) <= 2)) {
    const code = await project.read(span.file);
    for (const name of callsIn(code, linesIn(code, span))) if (!names.includes(name)) next.add(name);
  }
  return [
    ...functions.map(
      ({ file, start, name }): Lead => ({ file, line: start, weight: weight / namesakes(name), source: 'calls' }),
    ),
    ...(await callLeads(project, [...next].slice(0, 100), deeper)),
  ];
}
