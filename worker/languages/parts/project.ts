import path from 'node:path';
import { parse as parseToml } from 'smol-toml';
import type { z } from 'zod';
import type { Repository } from '../../code/git/repository.ts';
import { nullIfRefused } from '../../code/git/run-git.ts';

/** One folder of a revision, read on the host. Paths are relative to that folder. */
export class Project {
  readonly folder: string;
  readonly files: readonly string[];
  readonly #repository: Repository;
  readonly #revision: string;
  readonly #allFiles: ReadonlySet<string>;

  constructor(repository: Repository, revision: string, allFiles: Iterable<string>, folder = '.') {
    this.#repository = repository;
    this.#revision = revision;
    this.#allFiles = new Set(allFiles);
    this.folder = folder;
    const prefix = folder === '.' ? '' : `${folder}/`;
    this.files = [...this.#allFiles].filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length));
  }

  /** Another folder, named from the repository's root. */
  at(folder: string): Project {
    return new Project(this.#repository, this.#revision, this.#allFiles, folder);
  }

  has(file: string): boolean {
    return this.#allFiles.has(path.posix.join(this.folder, file));
  }

  /** Empty when there is no such file. */
  async read(file: string): Promise<string> {
    if (!this.has(file)) return '';
    const text = await this.#repository.readFile(this.#revision, path.posix.join(this.folder, file));
    return text?.replace(/^\uFEFF/, '') ?? '';
  }

  /** A malformed manifest reads as an empty one: the package manager will explain it better. */
  async parse<Schema extends z.ZodType>(file: string, schema: Schema): Promise<z.infer<Schema>> {
    const text = await this.read(file);
    try {
      return schema.parse(file.endsWith('.toml') ? parseToml(text) : JSON.parse(text));
    } catch {
      return schema.parse({});
    }
  }

  /** Whether a file that one of the globs names has a line matching the extended regular expression. */
  async contains(pattern: string, globs: readonly string[]): Promise<boolean> {
    const paths = globs.map((glob) => `:(glob)${path.posix.join(this.folder, glob)}`);
    const args = ['grep', '-qIE', '-e', pattern, this.#revision, '--', ...paths];
    return (await this.#repository.git(args).catch(nullIfRefused)) !== null;
  }

  /** The version that a file such as `.nvmrc`, or else `.tool-versions`, gives for a tool. */
  async pinnedVersion(files: readonly string[], tool: string): Promise<string | undefined> {
    const file = files.find((name) => this.has(name));
    if (file) return /^[^#\s]\S*/m.exec(await this.read(file))?.[0];
    return new RegExp(`^${tool}\\s+(\\S+)`, 'm').exec(await this.read('.tool-versions'))?.[1];
  }
}
