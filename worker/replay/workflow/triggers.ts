import type { EventFilter, Workflow } from './workflow-files.ts';

/** What is known of a change. A filter on something unknown lets it through. */
export interface Change {
  /** The branch pushed to, or a pull request's base. */
  branch?: string;
  changedFiles?: readonly string[];
}

/** Pieces of a pattern: a star, or one character or range with the `?` or `+` that counts it. */
const PIECE = /\*\*\/|\*\*?|(\[[\w-]+\]|\\?.)([?+]?)/gsu;

function isAmong(character: string, choice: string): boolean {
  if (choice.length < 3 || choice[0] !== '[') return character === choice.replace(/^\\(?=.)/, '');
  const ranges = [...choice.slice(1, -1).matchAll(/(.)(?:-(.))?/g)];
  return ranges.some(([, from = '', to = from]) => from <= character && character <= to);
}

/** GitHub's filter patterns. It follows every position at once, as a regular expression could be kept busy for ever. */
export function matchesFilter(pattern: string, name: string): boolean {
  const characters = [...name];
  let reached = [true, ...characters.map(() => false)];
  for (const [piece, choice, count] of pattern.matchAll(PIECE)) {
    const before = reached;
    const fits = (one: string): boolean => (choice ? isAmong(one, choice) : piece !== '*' || one !== '/');
    const [repeats, optional] = choice ? [count === '+', count === '?'] : [true, true];
    let running = false;
    reached = before.map((here, index) => {
      const last = characters[index - 1];
      running = last !== undefined && (before[index - 1] === true || (repeats && running)) && fits(last);
      return (running && (piece !== '**/' || last === '/')) || (optional && here);
    });
  }
  return reached.at(-1) === true;
}

/** The last pattern that matches decides, and `!` makes it exclude. */
function selects(patterns: readonly string[], name: string): boolean {
  const last = patterns.findLast((pattern) => matchesFilter(pattern.replace(/^!/, ''), name));
  return last !== undefined && !last.startsWith('!');
}

function passes(filter: EventFilter, kind: 'branches' | 'paths', names: readonly string[] | undefined): boolean {
  const [wanted, ignored] = [filter?.[kind], filter?.[`${kind}-ignore`]];
  if (!names || !(wanted ?? ignored)) return true;
  return names.some((name) => (wanted ? selects(wanted, name) : !selects(ignored ?? [], name)));
}

/** Whether new commits on a branch, or in a pull request into it, start the workflow by this event. */
export function isStartedBy(workflow: Workflow, event: string, { branch, changedFiles }: Change): boolean {
  if (!(event in workflow.on)) return false;
  const filter = workflow.on[event];
  if (filter?.tags && !filter.branches && !filter['branches-ignore']) return false;
  if (event.startsWith('pull_request') && filter?.types?.every((type) => !['opened', 'synchronize'].includes(type)))
    return false;
  return (
    passes(filter, 'branches', branch === undefined ? undefined : [branch]) && passes(filter, 'paths', changedFiles)
  );
}
