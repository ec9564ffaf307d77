import { z } from 'zod';
import type { Step } from '../../../src/domain/plan.ts';
import { condition, expand, mapValues, textOf, Unknown, type Values } from './expressions.ts';

const variables = z.record(z.string(), z.string());

/** What earlier steps handed on. It is plain JSON, so it can be saved with an installed environment. */
export const stepStateSchema = z.object({
  version: z.literal(1),
  env: variables,
  /** Folders to put before `PATH`, the most recent first. */
  path: z.array(z.string()),
  steps: z.record(z.string(), z.object({ outputs: variables, outcome: z.enum(['success', 'failure', 'skipped']) })),
});
export type StepState = z.infer<typeof stepStateSchema>;

export const EMPTY_STEP_STATE: StepState = { version: 1, env: {}, path: [], steps: {} };

/** The contents of the files that `GITHUB_ENV`, `GITHUB_PATH` and `GITHUB_OUTPUT` named, after a step. */
export interface StepFiles {
  env?: string;
  path?: string;
  output?: string;
}

/** Returns the state after `step` ran. An `exitCode` of null records that its condition skipped it. */
export function recordStep(state: StepState, step: Step, files: StepFiles, exitCode: number | null = 0): StepState {
  const added = (files.path ?? '').split(/\r?\n/).filter((line) => line !== '' && !line.includes('\0'));
  const ended = exitCode === 0 ? 'success' : 'failure';
  const result = {
    outputs: parseVariables(files.output ?? ''),
    outcome: exitCode === null ? 'skipped' : ended,
  } as const;
  return {
    version: 1,
    env: { ...state.env, ...parseVariables(files.env ?? '') },
    path: [...new Set([...added.reverse(), ...state.path])],
    steps: step.id ? { ...state.steps, [step.id]: result } : state.steps,
  };
}

/**
 * Fills in what was unknown at plan time, and returns null when the step's condition turns out false.
 * Given `basePath`, the sandbox's own `PATH`, the step's `PATH` gets the folders that earlier steps added.
 */
export function resolveStep(step: Step, state: StepState, basePath?: string): Step | null {
  const { if: test, hasExpressions, fixedEnv, ...resolved } = step;
  const fixed = new Set(fixedEnv ?? Object.keys(step.env));
  const steps = mapValues(state.steps, (result) => ({
    ...result,
    conclusion: result.outcome === 'failure' ? 'success' : result.outcome,
  }));
  const settled = Object.fromEntries(Object.entries(step.env).filter(([, value]) => !value.includes('${{')));
  const scope: Values = { steps: new Unknown('steps', { members: steps }), env: { ...settled, ...state.env } };
  const fill = (text: string): string => (hasExpressions ? textOf(expand(text, scope)) : text);

  const handedOn = Object.entries(state.env).filter(([name]) => !fixed.has(name));
  const env = { ...mapValues(step.env, fill), ...Object.fromEntries(handedOn) };
  const path = env.PATH ?? basePath;
  if (path !== undefined && state.path.length > 0) env.PATH = [...state.path, path].join(':');
  if (condition(test, scope) === false) return null;
  return { ...resolved, run: fill(step.run), cwd: fill(step.cwd) || '.', env };
}

/** Reads `NAME=value` lines and `NAME<<DELIMITER` blocks. Malformed lines and unfinished blocks are left out. */
export function parseVariables(content: string): Record<string, string> {
  const entries: [string, string][] = [];
  const lines = content.replace(/^\uFEFF|\0/g, '').split(/\r?\n/);
  for (let index = 0; index < lines.length; index++) {
    const [, name, operator, rest = ''] = /^([^=]+?)(=|<<)(.*)$/s.exec(lines[index] ?? '') ?? [];
    if (!name) continue;
    if (operator === '=') {
      entries.push([name, rest]);
      continue;
    }
    const end = lines.indexOf(rest, index + 1);
    if (end === -1) break;
    entries.push([name, lines.slice(index + 1, end).join('\n')]);
    index = end;
  }
  return Object.fromEntries(entries);
}
