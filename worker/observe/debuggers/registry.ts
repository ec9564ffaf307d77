import type { Step } from '../../../src/domain/plan.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { type Breakpoint, CannotDebug, type Debugger } from '../../languages/parts/debugger.ts';
import { isPresent } from '../../languages/parts/lacking.ts';
import { LANGUAGES } from '../../languages/registry.ts';
import type { ObservedWorkspace } from '../workspace.ts';

const DEBUGGED = LANGUAGES.filter((language) => isPresent(language.debugger));
const DEBUGGERS: readonly Debugger[] = [...new Set(LANGUAGES.map((language) => language.debugger).filter(isPresent))];

export function debuggerForFile(path: string): Debugger | undefined {
  return DEBUGGERS.find(({ sourceFiles }) => sourceFiles.test(path));
}

function commonest(candidates: readonly Debugger[], files: readonly string[]): Debugger | undefined {
  return candidates
    .map((candidate) => ({ candidate, count: files.filter((file) => candidate.sourceFiles.test(file)).length }))
    .filter(({ count }) => count > 0)
    .sort((first, second) => second.count - first.count)[0]?.candidate;
}

/** Goes by the newest breakpoint, then by the command, then by the project's files. */
export async function chooseDebugger(
  { repository, commit }: ObservedWorkspace['environment'],
  step: Step,
  breakpoints: readonly Breakpoint[],
): Promise<Debugger> {
  const named = DEBUGGERS.filter(({ commands }) => commands.test(step.run));
  const certain = debuggerForFile(breakpoints.at(-1)?.path ?? '') ?? (named.length === 1 ? named[0] : undefined);
  if (certain) return certain;
  const lacksOne = LANGUAGES.some((one) => !DEBUGGED.includes(one) && one.ecosystem.programs.test(step.run));
  const candidates = named.length > 0 || lacksOne ? named : DEBUGGERS;
  const chosen = commonest(candidates, await repository.listFiles(commit)) ?? named[0];
  const titles = DEBUGGED.map(({ title }) => title).join(', ');
  if (!chosen) throw new CannotDebug(`No debugger fits \`${oneLine(step.run, 200)}\`. There is one for ${titles}.`);
  return chosen;
}
