import path from 'node:path';
import { UsageError } from '../../../src/domain/errors.ts';
import { baseScope, payloadOf, type Trigger } from './contexts.ts';
import { expand, isRecord, mapValues, textOf, Unknown, type Value, type Values } from './expressions.ts';
import { type Combination, expandMatrix } from './matrix.ts';
import type { Job, Workflow, WorkflowFiles } from './workflow-files.ts';

/** GitHub's own limit on workflows that call each other. */
const MAX_CALL_DEPTH = 10;

/** A workflow as started by an event or called by another. */
export interface Invocation {
  workflow: Workflow;
  /** The repository that holds the workflow. */
  files: WorkflowFiles;
  /** The job that calls it. */
  caller?: Leg;
  trigger: Trigger;
  inputs: Value;
  /** From the outermost workflow to this one. */
  paths: string[];
}

/** One job with one combination of its matrix. */
export interface Leg {
  invocation: Invocation;
  id: string;
  job: Job;
  combination: Combination;
  index: number;
  total: number;
}

/** Takes a bare file name too, and the `path@ref` that GitHub's API gives. */
function workflowPath(given: string): string {
  const file = path.posix.normalize(given.replaceAll('\\', '/').replace(/(\.ya?ml)@.*$/, '$1'));
  return file.includes('/') ? file : `.github/workflows/${file}`;
}

export async function startWorkflow(files: WorkflowFiles, given: string, trigger: Trigger): Promise<Invocation> {
  const file = workflowPath(given);
  const workflow = await files.workflow(file);
  const { event } = trigger;
  const declared = event === 'workflow_dispatch' || event === 'workflow_call';
  const inputs = declared ? { ...defaultInputs(workflow, event), ...recordOf(payloadOf(trigger).inputs) } : {};
  return { workflow, files, trigger, inputs, paths: [file] };
}

/** Splits `owner/name/path@ref`. Null for anything else, such as a local path or a Docker image. */
export function parseUses(uses: string): { name: string; path: string; ref: string } | null {
  const [, name, inner = '.', ref] = /^(\w[\w-]*\/[\w.-]+)(?:\/([^@]+))?\/?@(.+)$/.exec(uses.trim()) ?? [];
  return name && ref ? { name, path: path.posix.join(inner, '.').replace(/\/$/, ''), ref } : null;
}

/** The workflow that a leg calls, or null when it calls none or one that cannot be fetched. */
export async function calledWorkflow(leg: Leg): Promise<Invocation | null> {
  const { uses } = leg.job;
  if (!uses) return null;
  const { trigger, paths } = leg.invocation;
  const remote = parseUses(uses);
  const file = remote?.path ?? uses.slice(2);
  const files = remote ? await leg.invocation.files.remote(remote.name, remote.ref) : leg.invocation.files;
  if (!files) return null;
  const place = files.name ? `${files.name}/${file}` : file;
  if (paths.includes(place) || paths.length >= MAX_CALL_DEPTH) {
    throw new UsageError(`Workflows call each other without end: ${[...paths, place].join(' > ')}.`, 'Remove a call.');
  }
  const workflow = await files.workflow(file);
  const given = expand(leg.job.with, scopeOf(leg));
  const defaults = expand(defaultInputs(workflow, 'workflow_call'), baseScope(trigger));
  const inputs = { ...recordOf(defaults), ...recordOf(given) };
  return { workflow, files, caller: leg, trigger, inputs, paths: [...paths, place] };
}

/** A leg and the jobs that call its workflow, from the inside out. */
export function callersOf(leg: Leg): Leg[] {
  return [leg, ...(leg.invocation.caller ? callersOf(leg.invocation.caller) : [])];
}

/** Tells a job from those of the same id in other workflows of the run. */
export function jobKey({ paths }: Invocation, id: string): string {
  return [...paths, id].join(' > ');
}

/** A job that ran at all had its needs met. */
function needsOf(invocation: Invocation, job: Job): Value {
  const entries = (job.needs ?? []).map((id) => {
    const outputs = invocation.trigger.outputs?.[jobKey(invocation, id)] ?? {};
    return [id, { result: 'success', outputs: new Unknown(`needs.${id}.outputs`, { members: outputs }) }];
  });
  return new Unknown('needs', { members: Object.fromEntries(entries) });
}

/** Whether `leg` waits for `needed`, directly, through other jobs or through the jobs that call their workflows. */
export function waitsFor(leg: Leg, needed: Leg): boolean {
  const keys = new Set(callersOf(needed).map(({ invocation, id }) => jobKey(invocation, id)));
  return callersOf(leg).some(({ invocation, job }) => {
    const ids = new Set(job.needs);
    for (const id of ids) for (const further of invocation.workflow.jobs[id]?.needs ?? []) ids.add(further);
    return [...ids].some((id) => keys.has(jobKey(invocation, id)));
  });
}

export function legsOf(invocation: Invocation, id: string, job: Job): Leg[] {
  const strategy = expand(job.strategy, {
    ...baseScope(invocation.trigger),
    inputs: invocation.inputs,
    needs: needsOf(invocation, job),
  });
  const combinations = expandMatrix(strategy instanceof Unknown ? strategy : recordOf(strategy).matrix, id);
  return combinations.map((combination, index) => ({
    invocation,
    id,
    job,
    combination,
    index,
    total: combinations.length,
  }));
}

export function scopeOf({ invocation, id, job, combination, index, total }: Leg): Values {
  const scope = baseScope(invocation.trigger);
  return {
    ...scope,
    github: withMembers(scope.github, { job: id, workflow: invocation.workflow.name ?? '' }),
    inputs: invocation.inputs,
    needs: needsOf(invocation, job),
    matrix: combination.opaque ? new Unknown('matrix', { members: combination.values }) : combination.values,
    strategy: new Unknown('strategy', { members: { 'job-index': index, 'job-total': total } }),
  };
}

export function withMembers(context: Value | undefined, members: Values): Value {
  if (!(context instanceof Unknown)) return { ...recordOf(context), ...members };
  return new Unknown(context.source, { ...context, members: { ...context.members, ...members } });
}

/** A mapping of the workflow, or an empty one where it is missing or unknown. */
export function recordOf(value: Value | undefined): Values {
  return isRecord(value) ? value : {};
}

/** Whether all of the leg's matrix values are known. */
export function isSettled({ combination }: Leg): boolean {
  return !combination.opaque && !leavesOf(combination.values).some((value) => value instanceof Unknown);
}

/** The labels in `runs-on`, as one text. */
export function runnerOf(leg: Leg): string {
  return leavesOf(expand(leg.job['runs-on'], scopeOf(leg)))
    .map(textOf)
    .join(', ');
}

export function foreignSystemOf(runner: string): 'Windows' | 'macOS' | null {
  if (/windows|\bwin\b/i.test(runner)) return 'Windows';
  return /mac-?os|\bosx\b|darwin/i.test(runner) ? 'macOS' : null;
}

export function leavesOf(value: Value | undefined): Value[] {
  if (Array.isArray(value) || isRecord(value)) return Object.values(value).flatMap(leavesOf);
  return value === null || value === undefined || value === '' ? [] : [value];
}

function defaultInputs(workflow: Workflow, event: 'workflow_call' | 'workflow_dispatch'): Values {
  const empty: Values = { boolean: false, number: 0 };
  return mapValues(workflow.on[event]?.inputs ?? {}, (input) => input?.default ?? empty[input?.type ?? ''] ?? '');
}
