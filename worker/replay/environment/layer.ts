import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Sandbox, SandboxDriver } from '../../../sandbox/sandbox.ts';
import type { Task } from '../../../src/domain/task.ts';
import { SUBMODULE_MODE, type TreeEntry } from '../../code/git/trees.ts';
import { stepStateSchema } from '../workflow/step-state.ts';
import type { Blueprint } from './blueprint.ts';
import { ecosystemsOf } from './install.ts';
import { STATE } from './store.ts';
import { footprintSchema } from './worktree.ts';

const VERSION = 3;
const RECORD_FILE = `${STATE}/layer.json`;
const MAX_RECORD_BYTES = 32 * 2 ** 20;

/** What a saved layer says about itself. */
const recordSchema = z.object({
  version: z.literal(VERSION),
  /** The commit that was installed. */
  commit: z.string().regex(/^[0-9a-f]+$/),
  createdAt: z.number(),
  tree: z.string(),
  /** The branches and tags that its history was sent for. */
  refs: z.string(),
  state: stepStateSchema,
  footprint: footprintSchema,
  /** What its steps made in the checkout, and whether the install steps made any of it. */
  products: z.array(z.string()),
  installMakes: z.boolean(),
  /** The ids of the install steps that left a process running, which a layer cannot keep. */
  starters: z.array(z.string()),
  differences: z.array(z.string()),
});
export type LayerRecord = z.infer<typeof recordSchema>;

export async function readRecord(sandbox: Sandbox): Promise<LayerRecord | null> {
  const bytes = await sandbox.readFile(RECORD_FILE, MAX_RECORD_BYTES);
  try {
    return recordSchema.parse(JSON.parse(`${bytes}`));
  } catch {
    return null;
  }
}

export async function writeRecord(sandbox: Sandbox, facts: Omit<LayerRecord, 'version'>): Promise<LayerRecord> {
  const record: LayerRecord = { version: VERSION, ...facts };
  await sandbox.writeFile(RECORD_FILE, JSON.stringify(record));
  return record;
}

function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);
}

/** Identifies the files that an install reads: manifests, lockfiles, submodules and the scripts that its steps name. */
export function installInputs(entries: readonly TreeEntry[], blueprint: Blueprint): string {
  const ecosystems = ecosystemsOf(blueprint);
  const steps = blueprint.plan.steps.filter((step) => step.phase === 'install');
  const named = new Set(
    steps.flatMap(({ run, cwd, action }) =>
      `${run} ${action && 'inputs' in action ? Object.values(action.inputs).join(' ') : ''}`
        .split(/[\s"'=;]+/)
        .map((word) => `${cwd}/${word}`.replace(/(^|(?<=\/))\.\//g, '')),
    ),
  );
  if (steps.some(({ run }) => /\bmake\b/.test(run))) named.add('Makefile');
  const inputs = entries.filter(
    ({ path, mode }) =>
      steps.length > 0 &&
      (mode === SUBMODULE_MODE || named.has(path) || ecosystems.some(({ manifests }) => manifests.test(path))),
  );
  return digest([inputs, steps.map(({ run, cwd }) => [run, cwd]), blueprint.plan.toolchains]);
}

/** Variables that differ from one commit or run to the next, and do not change what gets installed. */
const PER_RUN = /^(GITHUB|RUNNER)_/;

type Owner = Pick<Task, 'repository' | 'repositoryId'>;

function prefixOf({ repository, repositoryId }: Owner): string {
  return `env-${digest(repositoryId ?? repository).slice(0, 16)}-`;
}

/** Deletes every environment that was cached for a repository. */
export async function removeEnvironments({ layers }: SandboxDriver, owner: Owner): Promise<void> {
  for (const layer of await layers.list()) if (layer.startsWith(prefixOf(owner))) await layers.remove(layer);
}

/** `given` is what the host puts into the checkout besides the commit. */
export function layerName(
  task: Owner & Pick<Task, 'asOf'>,
  entries: readonly TreeEntry[],
  blueprint: Blueprint,
  given: unknown,
): string {
  const { plan } = blueprint;
  const steps = plan.steps
    .filter((step) => step.phase !== 'check')
    .map(({ env, ...step }) => [step, Object.entries(env).filter(([name]) => !PER_RUN.test(name))]);
  // The check decides which tools set-up has to provide.
  const programs = ecosystemsOf(blueprint).map(({ name, provided }) => [
    name,
    [...new Set(plan.steps.flatMap(({ run }) => run.match(new RegExp(provided, 'g')) ?? []))].sort(),
  ]);
  const folders = blueprint.derived.map(({ folder }) => folder);
  const inputs = installInputs(entries, blueprint);
  const machine = [plan.services, blueprint.job?.preinstalled];
  return prefixOf(task) + digest([VERSION, task.asOf, inputs, steps, programs, folders, machine, given]);
}
