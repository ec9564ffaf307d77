import { z } from 'zod';
import { describeIssues, parseYaml } from '../../../src/config/yaml-document.ts';
import { decodeText } from '../../../src/domain/encoding.ts';
import { UsageError } from '../../../src/domain/errors.ts';
import { listSome } from '../../../src/domain/text.ts';
import type { PublicRepositories } from '../../code/git/public-repositories.ts';
import type { Repository } from '../../code/git/repository.ts';
import { nullIfRefused } from '../../code/git/run-git.ts';
import type { Value } from './expressions.ts';
import { MAX_FILE_BYTES, readBytes } from './read-bytes.ts';

const value = z.custom<Value>().optional();
const text = z.union([z.string(), z.number(), z.boolean()]).transform(String).nullish();
const inputs = z.record(z.string(), z.object({ default: value, type: text }).nullable()).nullish();
const outputs = z.record(z.string(), z.object({ value }).nullable()).nullish();
const defaults = z.object({ run: z.object({ shell: text, 'working-directory': text }).nullish() }).nullish();
const patterns = z.union([z.array(z.coerce.string()), z.string().transform((one) => [one])]).nullish();
const trigger = z
  .object({ inputs, branches: patterns, 'branches-ignore': patterns, paths: patterns, 'paths-ignore': patterns })
  .extend({ tags: patterns, types: patterns, outputs })
  .nullish();

const stepSchema = z.object({
  id: text,
  name: text,
  if: value,
  run: text,
  uses: text,
  with: value,
  env: value,
  shell: text,
  'working-directory': text,
  'continue-on-error': value,
  'timeout-minutes': value,
});

const jobSchema = z.object({
  name: text,
  if: value,
  'runs-on': value,
  strategy: value,
  env: value,
  defaults,
  container: value,
  services: value,
  steps: z.array(stepSchema).default([]),
  uses: text,
  with: value,
  secrets: value,
  needs: patterns,
  outputs: value,
  environment: value,
  'continue-on-error': value,
  'timeout-minutes': value,
});

const workflowSchema = z.object({
  name: text,
  on: z
    .union([
      z.string(),
      z.array(z.string()),
      z.record(z.string(), z.union([trigger, z.array(z.unknown()).transform(() => null)])),
    ])
    .nullish()
    .transform((on) => (typeof on === 'string' ? [on] : (on ?? [])))
    .transform((on) => (Array.isArray(on) ? Object.fromEntries(on.map((event) => [event, null])) : on)),
  env: value,
  defaults,
  jobs: z.record(z.string(), jobSchema),
});

const actionSchema = z.object({
  inputs,
  outputs,
  runs: z.object({ using: z.string(), steps: z.array(stepSchema).default([]), main: text, pre: text, 'pre-if': value }),
});

export type EventFilter = z.infer<typeof trigger>;
export type WorkflowStep = z.infer<typeof stepSchema>;
export type Job = z.infer<typeof jobSchema>;
export type Workflow = z.infer<typeof workflowSchema>;
export type Action = z.infer<typeof actionSchema>;

/** Whether a piece of a workflow reads a secret other than the run's own token. */
export function usesSecrets(piece: unknown): boolean {
  return /\$\{\{[^}]*\bsecrets(?!\.github_token\b)\b/i.test(JSON.stringify(piece));
}

/** One commit's workflows, actions and version files, each read once. */
export class WorkflowFiles {
  readonly commit: string;
  readonly repository: Repository;
  /** `owner/name`, for another repository than the one under repair. */
  readonly name: string | undefined;
  readonly #others: PublicRepositories | undefined;
  readonly #remotes = new Map<string, Promise<WorkflowFiles | null>>();
  readonly #bytes = new Map<string, Buffer | null>();
  readonly #workflows = new Map<string, Workflow>();

  constructor(repository: Repository, commit: string, others?: PublicRepositories, name?: string) {
    this.repository = repository;
    this.commit = commit;
    this.#others = others;
    this.name = name;
  }

  /** Another repository's files, or null when they cannot be had. */
  async remote(name: string, ref: string): Promise<WorkflowFiles | null> {
    const key = `${name}@${ref}`;
    const opening =
      this.#remotes.get(key) ??
      this.#others
        ?.commit(name, ref)
        .then((found) => found && new WorkflowFiles(found.repository, found.commit, this.#others, name));
    if (opening) this.#remotes.set(key, opening);
    return opening ?? null;
  }

  async workflowPaths(): Promise<string[]> {
    const listing = await this.repository.git(['ls-tree', '-z', '--name-only', this.commit, '.github/workflows/']);
    return String(listing)
      .split('\0')
      .filter((path) => /\.ya?ml$/.test(path));
  }

  async workflow(path: string): Promise<Workflow> {
    const workflow = this.#workflows.get(path) ?? (await this.#parse(path, workflowSchema));
    if (workflow) {
      this.#workflows.set(path, workflow);
      return workflow;
    }
    const paths = await this.workflowPaths();
    const remedy = paths.length > 0 ? `Use one of: ${listSome(paths, 30)}.` : 'Commit a workflow, or give a command.';
    throw new UsageError(`The commit has no workflow ${path}.`, remedy);
  }

  async action(folder: string): Promise<Action | null> {
    const prefix = folder === '.' ? '' : `${folder}/`;
    return (
      (await this.#parse(`${prefix}action.yml`, actionSchema)) ?? this.#parse(`${prefix}action.yaml`, actionSchema)
    );
  }

  /** A mirror may list a file whose content it lacks. */
  async has(path: string): Promise<boolean> {
    return (await this.repository.git(['cat-file', '-e', `${this.commit}:${path}`]).catch(nullIfRefused)) !== null;
  }

  /** A file that only informs the plan, so one that is too large counts as missing. */
  async text(path: string): Promise<string | null> {
    try {
      const bytes = await this.#read(path);
      return bytes && decodeText(bytes).replaceAll('\r\n', '\n');
    } catch (error) {
      if (error instanceof UsageError) return null;
      throw error;
    }
  }

  async #read(path: string): Promise<Buffer | null> {
    if (!this.#bytes.has(path)) this.#bytes.set(path, await readBytes(this.repository, this.commit, path));
    return this.#bytes.get(path) ?? null;
  }

  async #parse<T>(path: string, schema: z.ZodType<T>): Promise<T | null> {
    const bytes = await this.#read(path);
    if (!bytes) return null;
    const document = parseYaml(bytes, path, { maxBytes: MAX_FILE_BYTES, keepsSpelling: () => true });
    const result = schema.safeParse(document.data);
    if (result.success) return result.data;
    throw new UsageError(describeIssues(document, path, result.error), "Correct it to GitHub's workflow syntax.");
  }
}
