import { createHash } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';

/** A package manager of guest/learn-registry.sh. */
export interface Manager {
  name: string;
  /** The programs that stand for it. */
  programs: RegExp;
  /** Its packages, if the base system does not have it. */
  specs?: readonly string[];
}

const MANAGERS: readonly Manager[] = [
  { name: 'apt', programs: /^apt(-get|itude)?$/ },
  { name: 'npm', programs: /^(node|npm|npx|pnpm|yarn|corepack|bunx?|deno)\b/ },
  { name: 'yarn', programs: /^(yarn|yarnpkg|corepack)\b/ },
  { name: 'pip', programs: /^(python|pypy|pip|pipx|uv|uvx|poetry|pdm|tox)(\b|\d)/ },
  { name: 'go', programs: /^go$/, specs: ['go-nocgo'] },
  { name: 'cargo', programs: /^cargo\b/, specs: ['rust'] },
  { name: 'maven', programs: /^(java|mvnw?|gradlew?)$/, specs: ['maven', 'openjdk'] },
  { name: 'gradle', programs: /^gradlew?$|^gradle-.*\.jar$/, specs: ['gradle', 'openjdk 21.*'] },
  { name: 'gem', programs: /^(gem|bundler?)$/, specs: ['ruby'] },
  { name: 'nuget', programs: /^dotnet$/, specs: ['dotnet'] },
];
const RELEARN_AFTER_MS = 7 * 24 * 60 * 60 * 1000;
const RETRY_AFTER_MS = 60_000;
const Learned = z.object({ version: z.literal(1), learnedAt: z.number(), hosts: z.array(z.string()) });

/** Runs a manager in an empty sandbox, reports each `host:port` that it asks for, and says whether it succeeded. */
export type Probe = (manager: Manager, onHost: (host: string) => void) => Promise<boolean>;

/** Learns the registries' hosts by watching package managers, each only when a command first uses it. */
export class Registries {
  readonly #hosts = new Set<string>();
  readonly #lessons = new Map<Manager, { done: Promise<void>; expiresAt: number }>();
  readonly #waiting = new Set<() => void>();
  readonly #prefix: string;
  readonly #probe: Probe;

  /** What was learned under other `settings` is not used. */
  constructor(folder: string, settings: unknown, probe: Probe) {
    this.#prefix = path.join(folder, createHash('sha256').update(JSON.stringify(settings)).digest('hex').slice(0, 16));
    this.#probe = probe;
  }

  /** The lineage comes from the sandbox. A false one can only make a probe run, never add a host. */
  async includes(host: string, lineage: readonly string[]): Promise<boolean> {
    if (this.#hosts.has(host)) return true;
    const programs = lineage.map((word) => path.posix.basename(word));
    const managers = MANAGERS.filter((manager) => programs.some((name) => manager.programs.test(name)));
    let wake = (): void => {};
    const seen = new Promise<void>((resolve) => {
      wake = () => this.#hosts.has(host) && resolve();
    });
    this.#waiting.add(wake);
    await Promise.race([seen, Promise.all(managers.map((manager) => this.#lesson(manager)))]);
    this.#waiting.delete(wake);
    return this.#hosts.has(host);
  }

  #lesson(manager: Manager): Promise<void> {
    const known = this.#lessons.get(manager);
    if (known && known.expiresAt > Date.now()) return known.done;
    const lesson = {
      expiresAt: Number.POSITIVE_INFINITY,
      done: this.#learn(manager)
        .catch(() => false)
        .then((succeeded) => {
          lesson.expiresAt = Date.now() + (succeeded ? RELEARN_AFTER_MS : RETRY_AFTER_MS);
        }),
    };
    this.#lessons.set(manager, lesson);
    return lesson.done;
  }

  async #learn(manager: Manager): Promise<boolean> {
    const file = `${this.#prefix}-${manager.name}.json`;
    const stored = Learned.safeParse(
      await readFile(file, 'utf8')
        .then(JSON.parse)
        .catch(() => null),
    ).data;
    if (stored && Date.now() - stored.learnedAt < RELEARN_AFTER_MS) {
      for (const host of stored.hosts) this.#add(host);
      return true;
    }
    const hosts = new Set<string>();
    const succeeded = await this.#probe(manager, (host) => {
      hosts.add(host);
      this.#add(host);
    });
    if (!succeeded) return false;
    const draft = `${file}.${crypto.randomUUID()}`;
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(draft, JSON.stringify({ version: 1, learnedAt: Date.now(), hosts: [...hosts] }));
    await rename(draft, file);
    return true;
  }

  #add(host: string): void {
    this.#hosts.add(host);
    for (const wake of this.#waiting) wake();
  }
}
