import { callLeads, callsIn } from './calls.ts';
import type { Lead } from './gatherer.ts';
import { functionAround, type Project, type Span } from './project.ts';

const LINES_AROUND = 4;
const CALLEE_WEIGHTS = [0.7, 0.3];

export interface Suspect extends Span {
  score: number;
  /** The lines that the leads point at, the most suspect first. */
  lines: number[];
}

function scoreOf(leads: readonly Lead[]): number {
  const best = new Map<Lead['source'], number>();
  for (const { source, weight } of leads) best.set(source, Math.max(weight, best.get(source) ?? 0));
  return [...best.values()].reduce((sum, weight) => sum + weight, 0);
}

/** A function called on the failing line has returned, so no stack shows it, yet it may have made the bad value. */
async function calleeLeads(project: Project, leads: readonly Lead[]): Promise<Lead[]> {
  const innermost = leads.find(({ source }) => source === 'stack');
  if (!innermost) return [];
  return callLeads(project, callsIn(await project.read(innermost.file), [innermost.line]), CALLEE_WEIGHTS);
}

/** The functions outside the tests that the leads point into, the most suspect first. */
export async function suspectsOf(project: Project, leads: readonly Lead[]): Promise<Suspect[]> {
  const groups = new Map<string, { span: Span; leads: Lead[] }>();
  for (const lead of [...leads, ...(await calleeLeads(project, leads))].sort((a, b) => b.weight - a.weight)) {
    const { file, line } = lead;
    const code = await project.read(file);
    if (code.isTest(line) || line > code.lines.length) continue;
    const nearby = { file, start: Math.max(1, line - LINES_AROUND), end: line + LINES_AROUND };
    const span = functionAround(code, line) ?? nearby;
    const key = `${file}:${span.start}`;
    const group = groups.get(key) ?? { span, leads: [] };
    group.leads.push(lead);
    groups.set(key, group);
  }
  // Where coverage is known, a function that only has the right name and never ran is no suspect.
  const needsToHaveRun = leads.some(({ source }) => source === 'coverage');
  return [...groups.values()]
    .filter((group) => !needsToHaveRun || group.leads.some(({ source }) => source !== 'calls' && source !== 'name'))
    .map(({ span: { file, start, end }, leads: own }) => ({
      file,
      start,
      end,
      score: scoreOf(own),
      lines: own.map((lead) => lead.line),
    }))
    .sort((a, b) => b.score - a.score);
}
