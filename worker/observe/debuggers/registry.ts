import type { Step } from '../../../src/domain/plan.ts';
import { oneLine } from '../../../src/domain/text.ts';
import type { Environment } from '../../replay/environment/workspace.ts';
import { type Breakpoint, CannotDebug, type Debugger } from './debugger.ts';
import { delve } from './delve/delve.ts';
import { gdb } from './gdb/gdb.ts';
import { node } from './node/node.ts';
import { python } from './python/python.ts';

const DEBUGGERS: readonly Debugger[] = [python, node, delve, gdb];

const LANGUAGES = 'Python, JavaScript, TypeScript, Go, C, C++ and Rust';
const JVM_COMMAND = /\b(mvnw?|gradlew?|java)\s/;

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
  { repository, commit }: Environment,
  step: Step,
  breakpoints: readonly Breakpoint[],
): Promise<Debugger> {
  const named = DEBUGGERS.filter(({ commands }) => commands.test(step.run));
  const certain = debuggerForFile(breakpoints.at(-1)?.path ?? '') ?? (named.length === 1 ? named[0] : undefined);
  if (certain) return certain;
  const candidates = named.length > 0 || JVM_COMMAND.test(step.run) ? named : DEBUGGERS;
  const chosen = commonest(candidates, await repository.listFiles(commit)) ?? named[0];
  if (!chosen) throw new CannotDebug(`No debugger fits \`${oneLine(step.run, 200)}\`. There is one for ${LANGUAGES}.`);
  return chosen;
}
