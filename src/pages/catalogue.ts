import { oldestFirst, type PullRecord, pullsOf } from '../runs/pulls.ts';
import type { RunState } from '../runs/state.ts';
import type { RunSummary } from '../runs/summary.ts';

export interface Filter {
  repository?: RepositoryRuns;
  state?: string;
  /** Words, and numbers of issues or pull requests. */
  search: string;
  /** The last run of the page before. */
  before?: string;
}

interface Entry {
  summary: RunSummary;
  /** What a search looks in. */
  text: string;
  home?: RepositoryRuns;
}

/** One repository's runs, under all the names that it has had. */
export class RepositoryRuns {
  id: number | undefined;
  name: string;
  /** Oldest first. */
  readonly entries: Entry[] = [];
  #totals: Totals | undefined;

  constructor(name: string) {
    this.name = name;
  }

  changed(): void {
    this.#totals = undefined;
  }

  get totals(): Totals {
    this.#totals ??= totalsOf(this.entries.map(({ summary }) => summary));
    return this.#totals;
  }
}

export interface Totals {
  runs: RunSummary[];
  pulls: PullRecord[];
  merged: number;
  /** The runs that pushed their fix straight to somebody else's pull request. */
  applied: RunSummary[];
  spent: { dollars: number; unpricedCalls: number };
  byState: Map<RunState, RunSummary[]>;
}

function totalsOf(runs: RunSummary[]): Totals {
  const pulls = pullsOf(runs);
  const byState = new Map<RunState, RunSummary[]>();
  const spent = { dollars: 0, unpricedCalls: 0 };
  for (const run of runs) {
    if (!byState.get(run.state)?.push(run)) byState.set(run.state, [run]);
    spent.dollars += run.dollars;
    spent.unpricedCalls += run.unpricedCalls ?? 0;
  }
  const merged = pulls.filter(({ fate }) => fate === 'merged').length;
  return { runs, pulls, merged, applied: runs.filter(({ pull }) => pull?.deed === 'applied'), spent, byState };
}

/** How many of the entries are older than `summary`. */
function positionOf(entries: readonly Entry[], summary: RunSummary): number {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (oldestFirst((entries[middle] as Entry).summary, summary) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

function textOf({ runId, repository, title, reason, state }: RunSummary): string {
  return [runId, repository, title, reason, state.replaceAll('_', ' ')].join('\n').toLowerCase();
}

function termsOf(search: string): { numbers: number[]; words: string[] } {
  const terms = search.toLowerCase().split(/\s+/).filter(Boolean);
  const numbers = terms.filter((term) => /^#\d+$/.test(term)).map((term) => Number(term.slice(1)));
  return { numbers, words: terms.filter((term) => !/^#\d+$/.test(term)) };
}

/** The server's copy of the run index, kept in order so that a page reads only its own rows. A word is looked for in all. */
export class Catalogue {
  readonly summaries = new Map<string, RunSummary>();
  readonly repositories: RepositoryRuns[] = [];
  readonly #entries: Entry[] = [];
  readonly #byNumber = new Map<number, Entry[]>();
  readonly #byId = new Map<number, RepositoryRuns>();
  readonly #byName = new Map<string, RepositoryRuns>();

  /** Runs from before ids were recorded go with the repository that has their name. */
  note(name: string, id: number | undefined): RepositoryRuns {
    const namesake = this.#byName.get(name.toLowerCase());
    const sameAsNamed = !id || namesake?.id === undefined;
    const known = this.#byId.get(id ?? 0) ?? (sameAsNamed ? namesake : undefined);
    const repository = known ?? new RepositoryRuns(name);
    if (!known) this.repositories.push(repository);
    if (id) this.#byId.set(id, Object.assign(repository, { id, name }));
    if (id || !known) this.#byName.set(name.toLowerCase(), repository);
    return repository;
  }

  named(name: string): RepositoryRuns | undefined {
    return this.#byName.get(name.toLowerCase());
  }

  /** The lists that hold an entry, each oldest first. */
  #listsOf({ summary, home }: Entry): Entry[][] {
    for (const number of summary.numbers) if (!this.#byNumber.has(number)) this.#byNumber.set(number, []);
    const lists = [this.#entries, home?.entries, ...summary.numbers.map((number) => this.#byNumber.get(number))];
    return lists.filter((list) => list !== undefined);
  }

  put(summary: RunSummary): void {
    const earlier = this.summaries.get(summary.runId);
    const replaced = earlier && this.#entries[positionOf(this.#entries, earlier)];
    if (replaced) for (const list of this.#listsOf(replaced)) list.splice(positionOf(list, earlier), 1);
    const home = summary.repository ? this.note(summary.repository, summary.repositoryId) : undefined;
    const entry = { summary, text: textOf(summary), home };
    for (const list of this.#listsOf(entry)) list.splice(positionOf(list, summary), 0, entry);
    this.summaries.set(summary.runId, summary);
    replaced?.home?.changed();
    home?.changed();
  }

  /** Newest first. */
  find({ repository, state, search, before }: Filter, most: number): RunSummary[] {
    const { numbers, words } = termsOf(search);
    const [number] = numbers;
    const entries = number === undefined ? (repository?.entries ?? this.#entries) : (this.#byNumber.get(number) ?? []);
    const cursor = this.summaries.get(before ?? '');
    const found: RunSummary[] = [];
    for (let next = cursor ? positionOf(entries, cursor) : entries.length; next > 0 && found.length < most; next--) {
      const { summary, text, home } = entries[next - 1] as Entry;
      if ((state && summary.state !== state) || (repository && home !== repository)) continue;
      if (words.every((word) => text.includes(word)) && numbers.every((one) => summary.numbers.includes(one)))
        found.push(summary);
    }
    return found;
  }
}
