import path from 'node:path/posix';
import type { Step } from '../../../src/domain/plan.ts';
import { oneLine } from '../../../src/domain/text.ts';
import { scriptOf, splitCommands } from '../../code/shell/commands.ts';
import { gapsIn, type LoggedStep } from './ci-log.ts';
import type { Draft, DraftStep } from './draft.ts';
import {
  asksStatus,
  asLiteral,
  condition,
  expand,
  isTruthy,
  mapValues,
  splitTemplate,
  textOf,
  Unknown,
  type Value,
  type Values,
} from './expressions.ts';
import { recordOf } from './legs.ts';
import { purposeOf } from './phases.ts';
import { usesSecrets, type WorkflowStep } from './workflow-files.ts';

/** What a list of steps inherits from its job, or from the step that calls its composite action. */
export interface Frame {
  scope: Values;
  /** The variables of the composite actions around the steps. */
  env: Record<string, string>;
  defaults: { cwd: string; shell: string };
  /** What every step within has in common. */
  shared: Pick<Step, 'uses' | 'sources' | 'within' | 'continueOnError' | 'usesSecrets' | 'timeoutMinutes'>;
  /** The composite actions around the steps. */
  actions: string[];
  origin?: DraftStep['origin'];
  /** Plans a step that `uses` an action, and returns its outputs where they are not simply the step's own. */
  planAction(call: StepCall, uses: string): Promise<Value | undefined>;
}

/** A workflow's step with its expressions evaluated as far as they can be. */
export interface StepCall {
  draft: Draft;
  frame: Frame & Required<Pick<Frame, 'origin'>>;
  /** All but what it runs. Its `env` is its own and its composite actions'. */
  step: Omit<Step, 'phase' | 'run'> & { name: string; id: string };
  given: Values;
  logged?: LoggedStep;
}

const SHELLS = new Map([
  ['bash', 'bash --noprofile --norc -eo pipefail {0}'],
  ['sh', 'sh -e {0}'],
  ['python', 'python {0}'],
]);
const FOREIGN_SHELL = /^(pwsh|powershell|cmd|msys2|wsl)/;

export function addStep(
  { draft, frame, step, logged }: StepCall,
  fields: Partial<Step> & { run: string },
  purpose: DraftStep['purpose'],
): void {
  const env = { ...draft.runnerEnv, ...mapValues(draft.env, (value) => draft.text(value)), ...step.env };
  const whole = { ...step, env, fixedEnv: Object.keys(step.env), ...fields };
  const hasExpressions = JSON.stringify([whole.run, whole.cwd, env, whole.action]).includes('${{');
  draft.steps.push({
    step: { ...whole, ...(hasExpressions && { hasExpressions }) },
    purpose,
    origin: frame.origin,
    logged,
  });
}

export async function addScript(call: StepCall, fields: Partial<Step> & { run: string }): Promise<void> {
  const { draft, step } = call;
  const names = new Set(splitCommands(fields.run).flatMap((command) => scriptOf(command) ?? []));
  const wanted = [...names].filter((name) => !/(gradlew|mvnw|configure)$/.test(name)).slice(0, 10);
  const called = await Promise.all(wanted.map((name) => draft.files.text(path.join(fields.cwd ?? step.cwd, name))));
  addStep(call, fields, purposeOf(fields.run, step.name, called.join('\n')));
}

/** The `env` context. Any earlier step may have changed the job's variables, so those are read at run time. */
export function envContext(draft: Draft, own: Record<string, string>): Value {
  const members = mapValues(own, (text) => expand(text, RUN_TIME));
  if (draft.steps.length === 0) return { ...draft.env, ...members };
  return new Unknown('env', { deferred: true, members, guess: mapValues(draft.env, textOf) });
}

const RUN_TIME: Values = Object.fromEntries(
  ['steps', 'env', 'job'].map((name) => [name, new Unknown(name, { deferred: true })]),
);

/** What names a step that has no name. */
function subjectOf({ uses, run }: WorkflowStep, scope: Values): string {
  return uses ?? textOf(expand(run, scope)).trim().split('\n')[0] ?? '';
}

/** Plans each step in turn, and returns the `steps` context that they leave. */
export async function planSteps(draft: Draft, steps: WorkflowStep[], frame: Frame): Promise<Values> {
  const results: Values = {};
  const around = frame.shared.within?.at(-1)?.id;
  for (const [index, step] of steps.entries()) {
    draft.countStep();
    const id = `${around ? `${around}__` : ''}${step.id ?? `_${index}`}`;
    const scope = { ...frame.scope, steps: results, env: envContext(draft, frame.env) };
    const title = textOf(expand(step.name, scope)) || `Run ${subjectOf(step, scope)}`;
    const result = await planStep(draft, step, id, { ...frame, scope, origin: frame.origin ?? { index, title } });
    if (step.id) results[step.id] = result;
  }
  return results;
}

/** A script as its literal pieces, and the unknown values between them. */
function piecesOf(template: string, scope: Values): { literals: string[]; gaps: Unknown[] } {
  const literals = [''];
  const gaps: Unknown[] = [];
  for (const [index, part] of splitTemplate(template).entries()) {
    const value = index % 2 ? expand(`\${{${part}}}`, scope) : part;
    if (value instanceof Unknown) gaps.push(value);
    literals.push(value instanceof Unknown ? '' : `${literals.pop()}${textOf(value)}`);
  }
  return { literals, gaps };
}

function render(draft: Draft, template: string, scope: Values, logged?: string): string {
  const { literals, gaps } = piecesOf(template, scope);
  const shown = (logged !== undefined && gapsIn(logged, literals)) || [];
  const unmasked = shown.map((text) => (text.includes('***') ? undefined : text));
  return literals.map((literal, index) => asLiteral(literal) + draft.text(gaps[index], unmasked[index])).join('');
}

/** Secrets are masked in the log and its paths are CI's, so only a script's fixed text has to agree. */
function findInLog(draft: Draft, { uses, run }: WorkflowStep, scope: Values): LoggedStep | null | undefined {
  if (!draft.log) return undefined;
  if (uses) return draft.takeLogged(({ title, script }) => script === undefined && title === uses);
  const fixed = splitTemplate(run ?? '').filter((_, index) => index % 2 === 0);
  const literals = fixed.join('').trim() ? fixed : piecesOf(run ?? '', scope).literals;
  return draft.takeLogged(({ script }) => script !== undefined && gapsIn(script, literals) !== null);
}

/** What is left of a condition for run time. False when the step will not run. */
function residualCondition(
  draft: Draft,
  test: boolean | Unknown,
  written: string,
  ranInCi: boolean | undefined,
): string | undefined | false {
  const isOpen = test instanceof Unknown && !test.deferred;
  if (test === false || (isOpen && ranInCi === false)) return false;
  if (test === true || (isOpen && ranInCi)) return asksStatus(written) ? 'always()' : undefined;
  if (isOpen) draft.differences.add(`${oneLine(test.source, 160)} cannot be decided outside CI, and is taken as true.`);
  return asksStatus(written) && !asksStatus(test.source) ? `always() && ${test.source}` : test.source;
}

function shellOf(draft: Draft, name: string, shell: string): string | undefined {
  if (!FOREIGN_SHELL.test(shell))
    return SHELLS.get(shell) ?? ((shell && !shell.includes('{0}') ? `${shell} {0}` : shell) || undefined);
  draft.differences.add(`"${name}" is written for ${shell} and is tried with bash.`);
  return undefined;
}

async function planStep(draft: Draft, source: WorkflowStep, id: string, frame: StepCall['frame']): Promise<Value> {
  const ownEnv = recordOf(expand(source.env, frame.scope));
  const outer = frame.scope.env;
  const withOwn =
    outer instanceof Unknown
      ? new Unknown('env', { ...outer, members: { ...outer.members, ...ownEnv } })
      : { ...recordOf(outer), ...ownEnv };
  const scope = { ...frame.scope, env: withOwn };
  const name = oneLine(textOf(expand(source.name, scope)) || subjectOf(source, scope) || 'Unnamed step', 120);

  const test = condition(source.if, scope);
  const logged = test === false ? undefined : findInLog(draft, source, scope);
  const residual = residualCondition(
    draft,
    test,
    textOf(source.if),
    logged === undefined ? undefined : logged !== null,
  );
  if (residual === false) {
    draft.skip(name, `Its condition ${test === false ? 'is' : 'was in CI'} false: ${oneLine(textOf(source.if), 200)}`);
    return { outputs: {}, outcome: 'skipped', conclusion: 'skipped' };
  }
  for (const [key, value] of Object.entries(draft.env)) {
    if (value instanceof Unknown && logged && !(key in ownEnv)) draft.text(value, logged.env[key] ?? '');
  }
  const own = Object.entries(ownEnv).map(([key, value]) => [key, draft.text(value, logged?.env[key])]);
  const secret = usesSecrets([source.run, source.env, source.with]);
  if (secret) draft.differences.add(`"${name}" uses secrets, which are empty here.`);
  const minutes = Math.min(
    Number(textOf(expand(source['timeout-minutes'], scope))) || Infinity,
    frame.shared.timeoutMinutes ?? Infinity,
  );
  const step: StepCall['step'] = {
    name,
    id,
    ...frame.shared,
    cwd: draft.locate(render(draft, source.uses ? '.' : (source['working-directory'] ?? frame.defaults.cwd), scope)),
    env: { ...frame.env, ...Object.fromEntries(own) },
    ...(residual && { if: residual }),
    ...(isTruthy(expand(source['continue-on-error'], scope)) && { continueOnError: true }),
    ...(secret && { usesSecrets: true }),
    ...(minutes < Infinity && { timeoutMinutes: minutes }),
  };
  const call = { draft, frame, step, given: recordOf(expand(source.with, scope)), logged: logged ?? undefined };
  const outputs = source.uses ? await frame.planAction(call, source.uses) : undefined;
  if (!source.uses) {
    const shell = shellOf(draft, name, textOf(expand(source.shell ?? frame.defaults.shell, scope)));
    await addScript(call, { run: render(draft, source.run ?? '', scope, logged?.script), ...(shell && { shell }) });
  }
  const ran = draft.steps.some(({ step: one }) => one.id === id || one.within?.some((group) => group.id === id));
  if (!ran) return { outputs: outputs ?? {}, outcome: 'success', conclusion: 'success' };
  return new Unknown(`steps.${id}`, { deferred: true, members: outputs === undefined ? {} : { outputs } });
}
