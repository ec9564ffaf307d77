import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { SCRATCH } from '../../../sandbox/sandbox.ts';
import { hasCommit } from '../../code/git/submodules.ts';
import type { Environment } from '../../replay/environment/workspace.ts';

export interface Definition {
  name: string;
  path: string;
  line: number;
  /** Absent for languages in which Ctags does not find a definition's end. */
  end?: number;
  kind: string;
  /** The class, struct or module that holds it. */
  scope?: string;
}

export interface SymbolIndex {
  find(name: string): Definition[];
}

export interface IndexOptions {
  environment: Environment;
  cacheFolder: string;
  repositoryName: string;
  /** A fork's code may read the cache and not write it. */
  trusted: boolean;
}

const HEADER = /^agent-fix symbols 1 ([0-9a-f]+)\n/;
const LARGEST_INDEX_BYTES = 512 * 2 ** 20;
const INDEX_TIMEOUT_MS = 600_000;
const TAGS_FILE = `${SCRATCH}/tags`;
const CTAGS = [
  // The first option keeps the repository's own .ctags files from being read.
  ...['ctags', '--options=NONE', '--sort=no', '--excmd=number', '--fields=KeZs', '--pseudo-tags=', '--links=no'],
  '--languages=Asm,C,C++,C#,Go,Java,JavaScript,Kotlin,PHP,Python,Ruby,Rust,Sh,TypeScript',
  ...['--map-JavaScript=+.cjs', '--map-TypeScript=+.tsx', '--map-TypeScript=+.mts', '-L', '-', '-f', TAGS_FILE],
];

/** Ctags parses the repository's files, so it runs in a sandbox, and in one that the agent has not touched. */
async function tag(environment: Environment, files: readonly string[]): Promise<string> {
  if (files.length === 0) return '';
  const workspace = await environment.open();
  try {
    // Ctags would take a name that begins with a hyphen as an option.
    const stdin = files.filter((file) => !/^-|[\t\n]/.test(file)).join('\n');
    const { exitCode, output } = await workspace.sandbox.run({ argv: CTAGS, stdin, timeoutMs: INDEX_TIMEOUT_MS });
    if (exitCode !== 0) throw new Error(`Universal Ctags is missing or failed, so use grep. ${output.slice(-300)}`);
    return (await workspace.sandbox.readFile(TAGS_FILE, LARGEST_INDEX_BYTES))?.toString() ?? '';
  } finally {
    await workspace.close();
  }
}

/** Tags again only the files that differ from the commit at which `cached` was made. */
async function update(environment: Environment, cached: string): Promise<string> {
  const { repository, commit } = environment;
  const [header = '', indexed] = HEADER.exec(cached) ?? [];
  if (indexed === undefined || !(await hasCommit(repository, indexed)))
    return tag(environment, await repository.listFiles(commit));
  const changes = await repository.changes(indexed, commit);
  const stale = new Set(changes.flatMap((change) => [change.path, change.oldPath]));
  const kept = cached
    .slice(header.length)
    .replace(/^[^\t\n]*\t([^\t\n]*)\t.*\n/gm, (row, file) => (stale.has(file) ? '' : row));
  return (
    kept +
    (await tag(
      environment,
      changes.filter((change) => change.status !== 'deleted').map((change) => change.path),
    ))
  );
}

function parseRow(row: string): Definition {
  const [name = '', file = '', address = '', kind = '', ...fields] = row.split('\t');
  const field = (key: string): string | undefined => fields.find((each) => each.startsWith(key))?.slice(key.length);
  const end = field('end:');
  return {
    name,
    path: file,
    line: Number.parseInt(address, 10),
    kind,
    end: end ? Number(end) : undefined,
    scope: field('scope:')?.replace(/^\w+:/, ''),
  };
}

function indexOver(rows: Buffer): SymbolIndex {
  return {
    find(name: string): Definition[] {
      const definitions: Definition[] = [];
      const key = `\n${name}\t`;
      for (let at = rows.indexOf(key); at >= 0; at = rows.indexOf(key, at + 1)) {
        definitions.push(parseRow(rows.toString('utf8', at + 1, rows.indexOf('\n', at + 1))));
      }
      return definitions;
    },
  };
}

/** The definitions at the environment's commit. One file is cached for each repository, and moved from commit to commit. */
export async function openSymbolIndex({
  environment,
  cacheFolder,
  repositoryName,
  trusted,
}: IndexOptions): Promise<SymbolIndex> {
  const file = path.join(
    cacheFolder,
    'symbols',
    createHash('sha256').update(repositoryName).digest('hex').slice(0, 32),
  );
  const header = `agent-fix symbols 1 ${environment.commit}\n`;
  const cached = await readFile(file).catch(() => Buffer.alloc(0));
  if (cached.toString('utf8', 0, header.length) === header) return indexOver(cached);
  const rows = Buffer.from(header + (await update(environment, cached.toString())));
  if (trusted) {
    const draft = `${file}.${randomUUID()}`;
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(draft, rows);
    await rename(draft, file);
  }
  return indexOver(rows);
}
