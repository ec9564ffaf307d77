import path from 'node:path';
import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import { UsageError } from '../../../src/domain/errors.ts';
import { oneLine } from '../../../src/domain/text.ts';
import type { Inputs } from './actions/action.ts';
import { standInFor } from './actions/registry.ts';
import { serviceOf } from './containers.ts';
import type { Draft } from './draft.ts';
import { condition, expand, isTruthy, mapValues, textOf, Unknown, type Value, type Values } from './expressions.ts';
import { recordOf, withMembers } from './legs.ts';
import { planScript, type Script } from './plan-script.ts';
import type { WorkflowStep } from './workflow-files.ts';

const MAX_ACTION_DEPTH = 10;

/** What a list of steps inherits from its job, or from the step that calls its composite action. */
export interface Frame extends Pick<Script, 'env' | 'conditions' | 'continueOnError' | 'cwd' | 'shell'> {
  scope: Values;
  /** The folders of the composite actions around the steps. */
  actions: string[];
  /** Keeps the ids of a composite action's steps apart from the job's. */
  idPrefix: string;
}

interface ActionStep {
  uses: string;
  given: Values;
  script: Script;
  frame: Frame;
}

/** Plans each step in turn, and returns the `steps` context that they leave. */
export async function planSteps(draft: Draft, steps: WorkflowStep[], frame: Frame): Promise<Values> {
  const results: Values = {};
  for (const [index, step] of steps.entries()) {
    draft.countStep();
    const idPrefix = `${frame.idPrefix}${step.id ?? `_${index}`}__`;
    const id = step.id ? frame.idPrefix + step.id : undefined;
    const result = await planStep(draft, step, id, { ...frame, idPrefix, scope: { ...frame.scope, steps: results } });
    if (step.id) results[step.id] = result;
  }
  return results;
}

async function planStep(draft: Draft, step: WorkflowStep, id: string | undefined, frame: Frame): Promise<Value> {
  const outerEnv = { ...draft.env, ...frame.env };
  const env = { ...frame.env, ...recordOf(expand(step.env, { ...frame.scope, env: outerEnv })) };
  const scope = { ...frame.scope, env: { ...outerEnv, ...env } };
  const title = textOf(expand(step.name, scope)) || step.uses || step.run?.trim().split('\n')[0] || 'Unnamed step';
  const name = oneLine(title, 120);

  const test = condition(step.if, scope);
  if (test === false) {
    draft.skip(name, `Its condition is false: ${oneLine(textOf(step.if), 200)}`);
    return { outputs: {}, outcome: 'skipped', conclusion: 'skipped' };
  }
  if (test instanceof Unknown && !test.deferred && step.run) {
    draft.differs(`${oneLine(test.source, 160)} cannot be decided outside CI, and is taken as true.`);
  }
  if (/\bsecrets\.|github\.token/.test(JSON.stringify([step.run, step.env]))) {
    draft.differs(`"${name}" uses secrets, which are empty here.`);
  }
  const script: Script = {
    name,
    id,
    run: draft.render(step.run ?? '', scope),
    cwd: draft.render(step['working-directory'] ?? (step.run ? frame.cwd : '.'), scope),
    shell: textOf(expand(step.shell ?? (step.run ? frame.shell : ''), scope)),
    env,
    conditions: test === true ? frame.conditions : [...frame.conditions, test],
    continueOnError: frame.continueOnError || isTruthy(expand(step['continue-on-error'], scope)),
  };
  if (!step.uses) return planScript(draft, script);
  const call = { uses: step.uses, given: recordOf(expand(step.with, scope)), script, frame };
  return /^[.$](\/|$)/.test(step.uses) ? planLocalAction(draft, call) : planAction(draft, call);
}

async function planLocalAction(draft: Draft, { uses, given, script, frame }: ActionStep): Promise<Value> {
  const folder = draft.locate(uses.replace(/^\$/, '.'));
  if (frame.actions.includes(folder) || frame.actions.length >= MAX_ACTION_DEPTH) {
    const chain = [...frame.actions, folder].join(' > ');
    throw new UsageError(`Composite actions call each other without end: ${chain}.`, 'Remove a call.');
  }
  const action = await draft.files.action(folder);
  if (action?.runs.using !== 'composite') {
    draft.skip(script.name, action ? 'Only composite actions are replayed.' : `The commit has no action in ${folder}.`);
    draft.differs(`${script.name}: Whatever ${uses} sets up or checks is missing.`);
    return new Unknown(`steps.${script.id}`);
  }
  const defaults = mapValues(action.inputs ?? {}, (input) => expand(input?.default, frame.scope));
  const inputs = mapValues({ ...defaults, ...given }, (value) => (value instanceof Unknown ? value : textOf(value)));
  const actionPath = path.posix.join(CHECKOUT, folder);
  const scope = { ...frame.scope, inputs, github: withMembers(frame.scope.github, { action_path: actionPath }) };
  const env = { ...script.env, GITHUB_ACTION_PATH: actionPath };
  const inner = { ...script, env, scope, idPrefix: frame.idPrefix, actions: [...frame.actions, folder] };
  const steps = await planSteps(draft, action.runs.steps, inner);
  const outputs = mapValues(action.outputs ?? {}, (output) =>
    expand(output?.value, { ...scope, steps, env: draft.env }),
  );
  return { outputs, outcome: 'success', conclusion: 'success' };
}

async function planAction(draft: Draft, { uses, given, script }: ActionStep): Promise<Value> {
  const [name = '', ref = ''] = uses.split('@');
  const texts = Object.entries(given).map(([key, value]) => [key.toLowerCase(), textOf(value) || undefined]);
  const inputs: Inputs = Object.fromEntries(texts);
  const succeeded = { outcome: 'success', conclusion: 'success' };
  if (name === 'actions/checkout') {
    planCheckout(draft, script.name, inputs);
    return new Unknown(`steps.${script.id}`, { members: succeeded });
  }

  const readFile = (file: string): Promise<string | null> => draft.files.text(draft.locate(file));
  const standIn = await standInFor(name.toLowerCase(), { inputs, ref, readFile });
  if (standIn.skipped) draft.skip(script.name, standIn.skipped);
  if (standIn.difference) draft.differs(`${script.name}: ${standIn.difference}`);
  for (const [tool, version] of Object.entries(standIn.toolchains ?? {}))
    if (version) draft.useToolchain(tool, version);
  const service = standIn.image && serviceOf(standIn.image.replace(/:.*/, ''), standIn.image);
  if (service) draft.services.push(service);
  Object.assign(draft.env, standIn.env);
  if (standIn.run)
    await planScript(draft, { ...script, run: standIn.run, cwd: standIn.cwd ?? '.', shell: standIn.shell ?? '' });
  if (!standIn.run && !standIn.skipped && !standIn.toolchains && !service)
    draft.skip(script.name, 'It only prepares a tool.');
  const outputs = standIn.outputs ?? new Unknown(`steps.${script.id}.outputs`);
  return { outputs, ...succeeded };
}

function planCheckout(draft: Draft, name: string, inputs: Inputs): void {
  if (inputs.repository) {
    draft.skip(name, `It checks out another repository, ${inputs.repository}.`);
    draft.differs(`The checkout of ${inputs.repository} is missing.`);
    return;
  }
  draft.skip(name, 'The commit is already checked out.');
  if (!inputs.path || draft.locate(inputs.path) === '.') return;
  draft.differs(`CI checks out into ${inputs.path}. Working directories are adjusted, but paths in scripts are not.`);
  draft.checkoutPath = inputs.path;
}
