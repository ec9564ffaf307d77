import { z } from 'zod';
import type { Step, StepAction } from '../../../src/domain/plan.ts';
import { asksStatus, condition, expand, mapValues, textOf, Unknown, type Values } from './expressions.ts';

const variables = z.record(z.string(), z.string());
const outcomeSchema = z.enum(['success', 'failure', 'skipped', 'unreplayable']);
export type Outcome = z.infer<typeof outcomeSchema>;

/** What earlier steps handed on. It is plain JSON, so it can be saved with an installed environment. */
export const stepStateSchema = z.object({
  env: variables,
  /** Folders to put before `PATH`, the most recent first. */
  path: z.array(z.string()),
  /** Calls of composite actions are among them, from their first step on. */
  steps: z.record(
    z.string(),
    z.object({ outputs: variables, outcome: outcomeSchema, excused: z.boolean().optional() }),
  ),
});
export type StepState = z.infer<typeof stepStateSchema>;

export const EMPTY_STEP_STATE: StepState = { env: {}, path: [], steps: {} };

/** What one step hands on. `path` is in the order in which it was added. */
export interface Handover {
  env?: Record<string, string>;
  path?: string[];
  outputs?: Record<string, string>;
}

/** What only the running job knows. */
export interface Circumstances {
  failed: boolean;
  /** The answers to calls of `hashFiles`, by the call's text. */
  hashes?: Record<string, string>;
}

export function actionOf({ action, run }: Step): StepAction | undefined {
  return action?.of === run ? action : undefined;
}

/** The step with `edit` applied to every text that may hold an expression. */
export function withTexts(step: Step, edit: (text: string) => string): Step {
  if (!step.hasExpressions) return step;
  const { action } = step;
  const edited = { ...step, run: edit(step.run), cwd: edit(step.cwd) || '.', env: mapValues(step.env, edit) };
  return action && 'inputs' in action
    ? { ...edited, action: { ...action, inputs: mapValues(action.inputs, edit) } }
    : edited;
}

/** Whether a step's failure stops at itself, and not only at a composite action around it. */
function excusesItself({ continueOnError, within }: Step): boolean {
  return continueOnError === true && !within?.at(-1)?.continueOnError;
}

/** Returns the state after `step` ended. A failure spreads outwards until something has `continue-on-error`. */
export function recordStep(state: StepState, step: Step, outcome: Outcome, handover: Handover = {}): StepState {
  const steps = { ...state.steps };
  if (step.id) steps[step.id] = { outputs: handover.outputs ?? {}, outcome, excused: step.continueOnError };
  const spreads = outcome === 'unreplayable' || (outcome === 'failure' && !excusesItself(step));
  for (const [depth, group] of spreads ? [...(step.within ?? []).entries()].reverse() : []) {
    steps[group.id] = { outputs: {}, outcome, excused: group.continueOnError };
    if (outcome === 'failure' && group.continueOnError && !step.within?.[depth - 1]?.continueOnError) break;
  }
  const path = [...new Set([...(handover.path ?? []).toReversed(), ...state.path])];
  return { env: { ...state.env, ...handover.env }, path, steps };
}

/** The contexts that change while a job runs. The outputs of a step that could not be replayed stay unknown. */
export function runtimeScope(state: StepState, env: Record<string, string>, { failed, hashes }: Circumstances): Values {
  const results = Object.entries(state.steps).map(([id, { outputs, outcome, excused }]) => {
    if (outcome === 'unreplayable')
      return [id, { outputs: new Unknown(`steps.${id}.outputs`), outcome: 'success', conclusion: 'success' }];
    return [id, { outputs, outcome, conclusion: outcome === 'failure' && excused ? 'success' : outcome }];
  });
  const settled = Object.entries(env).filter(([, value]) => !value.includes('${{'));
  return {
    ...hashes,
    steps: Object.fromEntries(results),
    env: { ...Object.fromEntries(settled), ...state.env },
    job: { status: failed ? 'failure' : 'success' },
    'success()': !failed,
    'failure()': failed,
  };
}

/**
 * Decides whether a step runs, and returns the state with each composite action around it begun or skipped.
 * Within a composite action, `success()` and `failure()` tell of that action's own steps.
 */
export function admitStep(
  step: Step,
  before: StepState,
  now: Circumstances,
): { state: StepState; runs: boolean | Unknown } {
  const state = { ...before, steps: { ...before.steps } };
  let { failed } = now;
  function decide(test: string | undefined): boolean | Unknown {
    if (failed && !asksStatus(test ?? '')) return false;
    return condition(test, runtimeScope(state, step.env, { ...now, failed }));
  }
  for (const { id, if: test } of step.within ?? []) {
    state.steps[id] ??= { outputs: {}, outcome: decide(test) ? 'success' : 'skipped' };
    const { outcome } = state.steps[id];
    if (outcome === 'skipped' || outcome === 'unreplayable') return { state, runs: false };
    failed = outcome === 'failure';
  }
  return { state, runs: decide(step.if) };
}

/** Fills in what was unknown at plan time. The step's `PATH` is `basePath` after the folders that steps have added. */
export function resolveStep(planned: Step, state: StepState, now: Circumstances, basePath: string): Step {
  const scope = runtimeScope(state, planned.env, now);
  const step = withTexts(planned, (text) => textOf(expand(text, scope)));
  const fixed = new Set(planned.fixedEnv ?? Object.keys(planned.env));
  const handedOn = Object.entries(state.env).filter(([name]) => !fixed.has(name));
  const env = { ...step.env, ...Object.fromEntries(handedOn) };
  return { ...step, env: { ...env, PATH: [...state.path, env.PATH ?? basePath].join(':') } };
}

const COMMAND = /^\s*::(set-output|set-env|add-path|stop-commands)(?: name=(.*?))?::(.*)$/;
const ESCAPES: Record<string, string> = { '%0A': '\n', '%0D': '\r', '%25': '%' };

/** What a step hands on by printing workflow commands. Two of them work only where the job has allowed them. */
export function parseCommands(stdout: string, env: Record<string, string>): Required<Handover> {
  const handover: Required<Handover> = { env: {}, path: [], outputs: {} };
  const allowsAll = env.ACTIONS_ALLOW_UNSECURE_COMMANDS === 'true';
  let resumesAt: string | null = null;
  for (const line of stdout.includes('::') ? stdout.split(/\r?\n/) : []) {
    if (resumesAt !== null) {
      if (line.trim() === resumesAt) resumesAt = null;
      continue;
    }
    const [, command, name = '', escaped = ''] = COMMAND.exec(line) ?? [];
    const value = escaped.replace(/%0A|%0D|%25/g, (code) => ESCAPES[code] ?? code);
    if (command === 'stop-commands') resumesAt = `::${value}::`;
    if (command === 'set-output') handover.outputs[name] = value;
    if (command === 'set-env' && allowsAll) handover.env[name] = value;
    if (command === 'add-path' && allowsAll) handover.path.push(value);
  }
  return handover;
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
