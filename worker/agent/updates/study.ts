import { readFile } from 'node:fs/promises';
import { type Sandbox, SCRATCH } from '../../../sandbox/sandbox.ts';
import { packageFile } from '../../../src/domain/package-file.ts';
import { listSome } from '../../../src/domain/text.ts';
import type { DependencyMove } from '../../code/dependencies/moves.ts';
import { updatedPackages } from '../../code/dependencies/update.ts';
import type { Workspace } from '../../replay/environment/workspace.ts';
import { searchSource } from '../orientation.ts';
import { renderPrompt } from '../prompts/render.ts';
import type { AgentRun } from '../run.ts';
import { interfaceChanges, parseReleaseDiff, releaseNotes } from './release-diff.ts';

const MOST_COMPARED = 3;
const MOST_USERS = 40;
/** Where all the files that import a package are this short together, quoting them saves the agent a turn. */
const QUOTED_CHARACTERS = 6000;
const COMPARE_MS = 120_000;
const MOST_DIFF_BYTES = 2 ** 23;
/** A registry's name and version, and never an option, a path or an address. */
const NAME = /^[@\w][\w./:-]*$/;
const VERSION = /^[\w*^~<>=!][\w*^~<>=!.,+| -]*$/;
const IMPORT = /\b(import|require|from|use|extern)\b|^\s*\w* ?"[^"]+"$/;

interface Comparison {
  diff: string;
  imports: string[];
}

/** What the agent is told of a dependency update. */
export interface UpdateStudy {
  /** Empty when no package moved. */
  text: string;
  /** The whole differences, by their paths in the sandbox. */
  diffs: Map<string, string>;
}

const studies = new WeakMap<AgentRun, Promise<UpdateStudy>>();

/** Null when either release cannot be downloaded, as from a private registry. */
async function compare({ sandbox, env }: Workspace, move: DependencyMove, folder: string): Promise<Comparison | null> {
  const { ecosystem, name, from, to } = move;
  if (!NAME.test(name) || !VERSION.test(from) || !VERSION.test(to)) return null;
  const script = await readFile(packageFile('worker/agent/updates/guest/compare.sh'), 'utf8');
  const argv = ['sh', '-c', script, 'compare', ecosystem, name, from, to, folder];
  if ((await sandbox.run({ argv, env, network: {}, timeoutMs: COMPARE_MS })).exitCode !== 0) return null;
  const read = async (file: string): Promise<string> =>
    String((await sandbox.readFile(`${folder}/${file}`, MOST_DIFF_BYTES)) ?? '');
  const imports = [...new Set((await read('imports')).split('\n'))].filter(Boolean).slice(0, 500);
  return { diff: await read('diff'), imports };
}

async function describePackage(
  run: AgentRun,
  move: DependencyMove,
  { diff, imports }: Comparison,
  diffFile: string,
): Promise<string> {
  const { repository, task, reproduction } = run;
  const hits = imports.length > 0 ? await searchSource(repository, task.commit, imports) : [];
  const users = [...new Set(hits.filter(({ text }) => IMPORT.test(text)).map(({ path }) => path))];
  const code: string[] = [];
  for (const file of users.slice(0, MOST_USERS)) code.push((await repository.readFile(task.commit, file)) ?? '');
  const files = parseReleaseDiff(diff);
  const sources = code.map((text, index) => `<file path="${users[index]}">\n${text.trimEnd()}\n</file>`).join('\n');
  return renderPrompt('package', {
    name: move.name,
    notes: releaseNotes(files),
    interface: interfaceChanges(files, code.join('\n'), reproduction.evidence),
    users: listSome(users, MOST_USERS),
    sources: sources.length <= QUOTED_CHARACTERS ? sources : '',
    diffFile,
  });
}

async function study(run: AgentRun): Promise<UpdateStudy> {
  const moves = run.task.issue === undefined ? await updatedPackages(run.repository, run.task) : [];
  const diffs = new Map<string, string>();
  if (moves.length === 0) return { text: '', diffs };
  const blamed = ({ name }: DependencyMove): number => Number(run.baseline.output.includes(name.replace(/.*:/, '')));
  const suspects = moves.filter((move) => move.direct || blamed(move)).sort((a, b) => blamed(b) - blamed(a));
  const packages: string[] = [];
  // The downloads need the registries, so they get a sandbox that the agent never touches.
  const workspace = await run.environment.open();
  try {
    for (const [index, move] of (suspects.length > 0 ? suspects : moves).slice(0, MOST_COMPARED).entries()) {
      const comparison = await compare(workspace, move, `${SCRATCH}/compare-${index}`);
      if (!comparison) continue;
      const diffFile = `${SCRATCH}/updates/${move.name.replace(/\W+/g, '-').replace(/^-/, '')}.diff`;
      diffs.set(diffFile, comparison.diff);
      packages.push(await describePackage(run, move, comparison, diffFile));
    }
  } finally {
    await workspace.close();
  }
  const moved = listSome(
    moves.map(({ name, from, to }) => `${name} ${from} → ${to}`),
    15,
  );
  return { text: renderPrompt('update', { moved, packages: packages.join('\n') }), diffs };
}

/** Compares the releases of the packages that moved, once in a run. */
export function studyUpdate(run: AgentRun): Promise<UpdateStudy> {
  const known = studies.get(run) ?? study(run);
  studies.set(run, known);
  return known;
}

export async function writeReleaseDiffs(run: AgentRun, sandbox: Sandbox): Promise<void> {
  for (const [file, diff] of (await studyUpdate(run)).diffs) await sandbox.writeFile(file, diff);
}
