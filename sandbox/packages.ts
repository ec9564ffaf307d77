import { z } from 'zod';
import { ChannelUnavailableError, NoSuchPackageError } from './errors.ts';
import { GUEST_FOLDER, OWN_FOLDER, STORE_FOLDER, SYSTEM_PATH } from './guest-setup.ts';
import type { Command, CommandResult, PackageRequest, PackageVersion, ProvidedPackages, Sandbox } from './sandbox.ts';
import { digest } from './system/recipe.ts';

/** What this sandbox, or one below it, has been given. */
const PROVIDED = '/opt/toolchains/.provided';
const ASK_AGAIN_AFTER_MS = 24 * 60 * 60 * 1000;
const TIMEOUT_MS = 30 * 60 * 1000;
const NAME = /^\w[\w.-]*$/;
/** A workflow's text ends up in a spec, where a channel or an address would let it choose what the store fetches. */
const SPEC = /^\w[\w .*,|<>=!~+-]{0,199}$/;
/** The shell's own variables, and those with which conda would undo an activation. */
const NOT_A_SETTING = /^(_|HOME|PATH|(OLD)?PWD|SHLVL)$|CONDA|_BACKUP$/;

const Strings = z.record(z.string(), z.string());
const Provided = z.object({ prefix: z.string().startsWith('/opt/toolchains/'), versions: Strings, env: Strings });
const Solved = z.union([Provided, z.object({ missing: z.string() })]);
const Versions = z.object({
  versions: z.array(z.object({ version: z.string(), publishedAt: z.coerce.date().nullable() })),
});

type Files = Pick<Sandbox, 'run' | 'readFile' | 'writeFile'>;
type Question = { name: string } | { specs: readonly string[]; asOf?: Date; withoutDependencies: boolean };
type Waiting = Pick<PackageRequest, 'signal' | 'onProgress'>;

/** Runs a command in a new builder: a sandbox with no repository's file, which alone may write the store. */
export type RunInBuilder = (command: Command) => Promise<CommandResult>;

/** conda-forge's packages, fetched once into a store that every sandbox can read. */
export class PackageStore {
  readonly #channel: string;
  readonly #runInBuilder: RunInBuilder;

  constructor(channel: string, runInBuilder: RunInBuilder) {
    this.#channel = channel;
    this.#runInBuilder = runInBuilder;
  }

  async provide(sandbox: Files, request: PackageRequest): Promise<ProvidedPackages> {
    const { specs, asOf, withoutDependencies = false, signal } = request;
    if (specs.length === 0 || !specs.every((spec) => SPEC.test(spec))) {
      throw new NoSuchPackageError(specs, 'a package is asked for by its name and versions alone.');
    }
    const question = { specs, asOf, withoutDependencies };
    const record = `${PROVIDED}/${this.#keyOf(question)}.json`;
    const known = await readJson(sandbox, record, Provided);
    if (known) return known;

    const solved = await this.#answer(sandbox, question, Solved, request);
    if ('missing' in solved) throw new NoSuchPackageError(specs, solved.missing);
    const argv = ['bash', `${GUEST_FOLDER}/place-prefix.sh`, solved.prefix];
    const placed = await sandbox.run({ argv, cwd: '/', env: { PATH: SYSTEM_PATH }, timeoutMs: TIMEOUT_MS, signal });
    if (placed.exitCode !== 0) throw new Error(`Cannot place ${solved.prefix} in the sandbox: ${causeOf(placed)}`);
    const variables = placed.stdout.split('\0').map((entry) => entry.split(/=(.*)/s, 2));
    const settings = variables.filter(([name]) => name && !NOT_A_SETTING.test(name));
    const provided = { ...solved, env: { ...solved.env, ...Object.fromEntries(settings) } };
    await sandbox.writeFile(record, JSON.stringify(provided));
    return provided;
  }

  async versions(sandbox: Files, name: string, signal?: AbortSignal): Promise<PackageVersion[]> {
    return NAME.test(name) ? (await this.#answer(sandbox, { name }, Versions, { signal })).versions : [];
  }

  async #answer<T>(sandbox: Files, question: Question, schema: z.ZodType<T>, waiting: Waiting): Promise<T> {
    const key = this.#keyOf(question);
    const Stored = z.object({ answeredAt: z.number(), answer: schema });
    const file = `${STORE_FOLDER}/answers/${key}.json`;
    const earlier = await readJson(sandbox, file, Stored);
    if (earlier && isCurrent(earlier.answeredAt, question)) return earlier.answer;

    const subject = 'name' in question ? `the versions of ${question.name}` : question.specs.join(', ');
    waiting.onProgress?.(`Fetching ${subject}`);
    const result = await this.#runInBuilder({
      argv: ['/usr/bin/python3', `${GUEST_FOLDER}/fill_store.py`, key, JSON.stringify(question)],
      env: { CONDA_CHANNEL: this.#channel, PYTHONPATH: `${OWN_FOLDER}/python` },
      timeoutMs: TIMEOUT_MS,
      signal: waiting.signal,
    });
    // While the channel is out of reach, an old answer is better than none.
    const stored = await readJson(sandbox, file, Stored);
    if (stored) return stored.answer;
    throw new ChannelUnavailableError(subject, causeOf(result));
  }

  #keyOf(question: Question): string {
    return digest(this.#channel, JSON.stringify(question));
  }
}

/** What was published by a date does not change once that date has passed. */
function isCurrent(answeredAt: number, question: Question): boolean {
  const asOf = 'asOf' in question ? question.asOf : undefined;
  return (asOf !== undefined && asOf.getTime() < answeredAt) || Date.now() - answeredAt < ASK_AGAIN_AFTER_MS;
}

async function readJson<T>(sandbox: Files, file: string, schema: z.ZodType<T>): Promise<T | null> {
  const bytes = await sandbox.readFile(file);
  try {
    return bytes && schema.parse(JSON.parse(String(bytes)));
  } catch {
    return null;
  }
}

function causeOf({ output, killedBy }: CommandResult): string {
  return killedBy ? `it reached the limit on ${killedBy}` : (output.trim().split('\n').at(-1) ?? '');
}
