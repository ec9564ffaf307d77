import { z } from 'zod';
import { SCRATCH } from '../../../sandbox/sandbox.ts';
import { isTreePath, unquotePath } from '../../code/git/paths.ts';
import { nullIfRefused } from '../../code/git/run-git.ts';
import { walkSubmodules } from '../../code/git/submodules.ts';
import { editTree, listTree, parseBlobs, resolveRevision, type TreeEdit } from '../../code/git/trees.ts';
import { isJunk, isKeptBetweenTrees, patternFor } from './junk.ts';
import { STORE, type Store, sendFiles } from './store.ts';

const changeSchema = z.object({
  /** As git prints it, so that any bytes survive. */
  path: z.string(),
  oldId: z.string(),
  id: z.string(),
  mode: z.string(),
});
type Change = z.infer<typeof changeSchema>;

/** What set-up did to the checkout. It is kept across checkouts and left out of snapshots. */
export const footprintSchema = z.object({ created: z.array(z.string()), edited: z.array(changeSchema) });
export type Footprint = z.infer<typeof footprintSchema>;

export const NO_FOOTPRINT: Footprint = { created: [], edited: [] };

const RAW_DIFF_LINE = /^:\d+ (000000|100644|100755|120000) ([0-9a-f]+) ([0-9a-f]+) \w\t(.+)$/gm;
const DELETED = '000000';
const MAX_FILE_BYTES = 50 * 2 ** 20;
const MAX_SNAPSHOT_BYTES = 500 * 2 ** 20;

function parseChanges(rawDiff: string): Change[] {
  return [...rawDiff.matchAll(RAW_DIFF_LINE)].map(([, mode = '', oldId = '', id = '', path = '']) => ({
    path,
    oldId,
    id,
    mode,
  }));
}

/** The files of one sandbox's checkout. */
export class Worktree {
  readonly #store: Store;
  readonly #commit: string;
  readonly #ignored: readonly string[];
  #footprint: Footprint;
  /** The tree last asked for, and that tree with set-up's edits, which only the sandbox has. */
  #base = { tree: '', edited: '' };
  #last = { rawDiff: '', tree: '' };

  /** The store must already hold `commit`. */
  constructor(store: Store, commit: string, ignored: readonly string[], footprint: Footprint) {
    this.#store = store;
    this.#commit = commit;
    this.#ignored = ignored;
    this.#footprint = footprint;
  }

  get footprint(): Footprint {
    return this.#footprint;
  }

  async checkout(revision: string): Promise<void> {
    const { repository } = this.#store;
    const [tree, ownTree, named, submodules] = await Promise.all([
      resolveRevision(repository, revision, 'tree'),
      resolveRevision(repository, this.#commit, 'tree'),
      resolveRevision(repository, revision, 'commit').catch(nullIfRefused),
      walkSubmodules(repository, revision),
      this.#writeIgnored(),
    ]);
    const present = submodules.filter((submodule) => submodule.present && isTreePath(submodule.path));
    const needed = [...(tree === ownTree ? [] : [tree]), ...present.map(({ commit }) => `${commit}^{tree}`)];
    if (needed.length > 0) await sendFiles(this.#store, [...needed, `^${ownTree}`]);
    const head = tree === ownTree ? this.#commit : (named ?? 'none');
    const edited = await this.#store.call(['checkout', tree, head, this.#commit], await this.#editsFor(tree));
    for (const { path, commit } of present) {
      await this.#store.call(['submodule', path, await resolveRevision(repository, commit, 'tree')]);
    }
    this.#base = { tree, edited: edited.trim() };
    this.#last = { rawDiff: '', tree };
  }

  /** The sandbox only names paths and hands over bytes; the host builds the tree. */
  async snapshot(): Promise<string> {
    const rawDiff = await this.#store.call(['changes', this.#base.edited, '--all']);
    if (rawDiff === this.#last.rawDiff) return this.#last.tree;
    const changes = parseChanges(rawDiff);
    const blobs = await this.#readBlobs(changes.filter(({ mode }) => mode !== DELETED).map(({ id }) => id));
    const edits = changes.flatMap(({ mode, id, oldId, ...change }): TreeEdit[] => {
      const path = unquotePath(change.path);
      const content = blobs.get(id);
      if (!isTreePath(path.toString())) return [];
      if (mode === DELETED) return [{ path, file: null }];
      if (!content || (/^0+$/.test(oldId) && isJunk(path.toString(), content))) return [];
      return [{ path, file: { mode, content } }];
    });
    this.#last = { rawDiff, tree: await editTree(this.#store.repository, this.#base.tree, edits) };
    return this.#last.tree;
  }

  /** What steps have left in the checkout, ignored or not, besides dependencies and caches. */
  async products(): Promise<string[]> {
    const made = (await this.#store.call(['made'])).split('\0');
    return made.filter((file) => file !== '' && !isKeptBetweenTrees(file));
  }

  /** Removes these files and folders, but for what the present tree has in them. */
  async remove(products: readonly string[]): Promise<void> {
    if (products.length > 0) await this.#store.call(['remove'], products.join('\0'));
  }

  /** Counts the untracked files as set-up's own. */
  async claimCreated(): Promise<void> {
    const created = (await this.#store.call(['untracked'])).split('\0').filter(Boolean);
    this.#footprint = { ...this.#footprint, created: [...this.#footprint.created, ...created] };
    if (created.length > 0) await this.#writeIgnored();
  }

  /** Counts the changes to tracked files as set-up's own. */
  async claimEdits(): Promise<void> {
    const edited = parseChanges(await this.#store.call(['changes', this.#base.tree, '--update']));
    this.#footprint = { ...this.#footprint, edited };
  }

  #writeIgnored(): Promise<void> {
    const patterns = [...this.#ignored, ...this.#footprint.created.map(patternFor)];
    return this.#store.sandbox.writeFile(`${STORE}/info/exclude`, `${patterns.join('\n')}\n`);
  }

  /** Set-up's edit to a file stands for as long as the file is the one that it edited. */
  async #editsFor(tree: string): Promise<string> {
    if (this.#footprint.edited.length === 0) return '';
    const ids = new Map((await listTree(this.#store.repository, tree)).map(({ path, id }) => [path, id]));
    return this.#footprint.edited
      .filter(({ path, oldId }) => ids.get(unquotePath(path).toString()) === oldId)
      .map(({ mode, id, path }) => `${mode} ${id}\t${path}\n`)
      .join('');
  }

  async #readBlobs(ids: readonly string[]): Promise<Map<string, Buffer>> {
    const file = `${SCRATCH}/snapshot-blobs`;
    await this.#store.call(['blobs', file, `${MAX_FILE_BYTES}`], ids.map((id) => `${id}\n`).join(''));
    return parseBlobs((await this.#store.sandbox.readFile(file, MAX_SNAPSHOT_BYTES)) ?? Buffer.alloc(0));
  }
}
