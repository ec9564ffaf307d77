import path from 'node:path/posix';
import { CHECKOUT } from '../../../sandbox/sandbox.ts';
import { UsageError } from '../../../src/domain/errors.ts';
import type { StepAction } from '../../../src/domain/plan.ts';
import type { StandIn } from './actions/action.ts';
import { planCheckout } from './actions/checkout.ts';
import { hasStandIn, runnerServiceOf, standInFor } from './actions/registry.ts';
import { serviceOf } from './containers.ts';
import { actionFolder } from './contexts.ts';
import type { DraftStep } from './draft.ts';
import { expand, mapValues, textOf, Unknown, type Value, type Values } from './expressions.ts';
import { parseUses, withMembers } from './legs.ts';
import { addScript, addStep, envContext, planSteps, type StepCall } from './plan-steps.ts';
import { nullIfUnusable } from './unusable.ts';
import type { Action, WorkflowFiles } from './workflow-files.ts';

const MAX_ACTION_DEPTH = 10;

/** Where an action's files are. */
interface Place {
  files: WorkflowFiles;
  /** In its repository. */
  folder: string;
  /** That repository's top, in the sandbox. */
  root: string;
}

function lowerCased(values: Values): Values {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name.toLowerCase(), value]));
}

/** The log leaves out an input that was empty. */
function inputsOf({ draft, logged }: StepCall, values: Values): Record<string, string> {
  const shown = lowerCased(logged?.inputs ?? {});
  const texts = Object.entries(lowerCased(values)).map(([name, value]) => [
    name,
    draft.text(value, logged && textOf(shown[name])),
  ]);
  return Object.fromEntries(texts);
}

function addAction(call: StepCall, uses: string, action: StepAction, purpose: DraftStep['purpose']): undefined {
  addStep(call, { run: uses, action: { ...action, of: uses } }, purpose);
}

function addUnreplayable(call: StepCall, uses: string, reason: string): undefined {
  // One with a condition is named when the job comes to it.
  if (!call.step.if) call.draft.differences.add(`"${call.step.name}" is not replayed: ${reason}`);
  addAction(
    { ...call, step: { ...call.step, uses: call.step.uses ?? uses } },
    uses,
    { kind: 'unreplayable', reason },
    'action',
  );
}

async function planStandIn(call: StepCall, uses: string, standIn: StandIn): Promise<undefined> {
  const { draft, step, logged } = call;
  if (standIn.difference) draft.differences.add(`${step.name}: ${standIn.difference}`);
  const service = standIn.image && serviceOf(standIn.image.replace(/:.*/, ''), standIn.image);
  if (service) draft.services.push(service);
  if (standIn.toolchains) {
    const action = { kind: 'toolchain', inputs: inputsOf(call, call.given), versions: logged?.versions ?? {} } as const;
    addAction(standIn.run ? { ...call, logged: undefined } : call, uses, action, 'install');
  }
  if (standIn.run) await addScript(call, { run: standIn.run, cwd: draft.locate(standIn.cwd ?? '.') });
}

async function planComposite(call: StepCall, action: Action, values: Values, location: string): Promise<Value> {
  const { draft, frame, step } = call;
  if (frame.actions.includes(location) || frame.actions.length >= MAX_ACTION_DEPTH) {
    const chain = [...frame.actions, location].join(' > ');
    throw new UsageError(`Composite actions call each other without end: ${chain}.`, 'Remove a call.');
  }
  const texts = inputsOf(call, values);
  const inputs = lowerCased(values);
  for (const [name, value] of Object.entries(inputs))
    inputs[name] = value instanceof Unknown && value.deferred ? value : expand(texts[name] ?? '', {});
  const scope = { ...frame.scope, inputs, github: withMembers(frame.scope.github, { action_path: location }) };
  const { id, if: test, continueOnError, uses, sources, usesSecrets, timeoutMinutes } = step;
  const within = [...(step.within ?? []), { id, name: step.name, if: test, continueOnError }];
  const steps = await planSteps(draft, action.runs.steps, {
    ...frame,
    scope,
    env: { ...step.env, GITHUB_ACTION_PATH: location },
    defaults: { cwd: '.', shell: '' },
    shared: { uses, sources, within, continueOnError, usesSecrets, timeoutMinutes },
    actions: [...frame.actions, location],
  });
  const last = { ...scope, steps, env: envContext(draft, {}) };
  return mapValues(action.outputs ?? {}, (output) => expand(output?.value, last));
}

async function planOwnCode(call: StepCall, uses: string, { files, folder, root }: Place): Promise<Value | undefined> {
  const action = await (files.name ? files.action(folder).catch(nullIfUnusable) : files.action(folder));
  if (!action) return addUnreplayable(call, uses, `There is no readable action.yml at ${uses}.`);
  const { using, main, pre } = action.runs;
  const defaults = mapValues(action.inputs ?? {}, (input) => expand(input?.default, call.frame.scope));
  const values = { ...lowerCased(defaults), ...lowerCased(call.given) };
  if (using === 'composite') return planComposite(call, action, values, path.join(root, folder));
  if (!using.startsWith('node') || !main) return addUnreplayable(call, uses, 'It runs in a Docker container.');
  if (files.name && !(await files.has(path.join(folder, main)))) {
    return addUnreplayable(call, uses, `The copy of ${files.name} lacks ${main}.`);
  }
  if (pre) call.draft.differences.add(`${call.step.name}: The action's pre script is not run.`);
  return addAction(
    call,
    uses,
    { kind: 'javascript', main: path.join(root, folder, main), inputs: inputsOf(call, values) },
    'action',
  );
}

async function planRemote(call: StepCall, uses: string): Promise<Value | undefined> {
  const { draft, step } = call;
  const remote = parseUses(uses);
  if (!remote)
    return addUnreplayable(
      call,
      uses,
      uses.startsWith('docker:') ? 'It runs in a Docker container.' : 'It names no action.',
    );
  const { name, ref } = remote;
  const inCi = draft.log?.actionCommits[`${name}@${ref}`.toLowerCase()];
  const files = (inCi && (await draft.files.remote(name, inCi))) || (await draft.files.remote(name, ref));
  if (!files) return addUnreplayable(call, uses, `${name}@${ref} could not be fetched.`);
  if (inCi && files.commit !== inCi) draft.differences.add(`${uses} is at ${files.commit}, where CI had ${inCi}.`);
  const source = { name, commit: files.commit };
  const own = { ...step, uses: step.uses ?? uses, sources: [...(step.sources ?? []), source] };
  return planOwnCode({ ...call, step: own }, uses, { files, folder: remote.path, root: actionFolder(source) });
}

/** A job that only restores files of the checkout, or insists on them, cannot make them itself. */
function handoverOf(uses: string, inputs: Record<string, string>, isNeeded: boolean): StepAction | null {
  if (!inputs.path || /^\s*[~/$]/m.test(inputs.path)) return null;
  if (inputs['fail-on-cache-miss'] === 'true' || uses.includes('/restore@')) return { kind: 'restore', inputs };
  return isNeeded ? { kind: 'save', inputs } : null;
}

/** Plans a step that `uses` an action. All run for real, but for the runner's own services and toolchain downloads. */
export async function planAction(call: StepCall, uses: string): Promise<Value | undefined> {
  const { draft, step, given } = call;
  if (/^[.$](\/|$)/.test(uses)) {
    const folder = uses.startsWith('$') ? path.join('.', uses.slice(1)) : draft.locate(uses);
    return planOwnCode(call, uses, { files: draft.files, folder, root: CHECKOUT });
  }
  const service = runnerServiceOf(uses);
  if (service === 'checkout') return planCheckout(call);
  if (service === 'download' || (service === 'upload' && draft.keepsArtifacts)) {
    return addAction(call, uses, { kind: service, inputs: inputsOf(call, given) }, 'build');
  }
  const handover = service === 'cache' && handoverOf(uses, inputsOf(call, given), draft.keepsArtifacts);
  if (handover) return addAction(call, uses, handover, 'build');
  if (service) {
    draft.skip(step.name, service === 'cache' ? 'Caches only save time.' : 'No job here needs its artifact.');
    return {};
  }
  if (!hasStandIn(uses)) return planRemote(call, uses);
  const standIn = await standInFor(uses, inputsOf(call, given), (file) => draft.files.text(draft.locate(file)));
  return planStandIn(call, uses, standIn);
}
