import type { TraceEvent } from '../../src/domain/events.ts';
import type { Message } from '../../src/domain/message.ts';
import type { CheckedClaim, Claim, RootCause } from '../../src/domain/root-cause.ts';
import { oneLine } from '../../src/domain/text.ts';
import { ancestorNamed, type History } from './research/history.ts';
import { displayPath } from './tools/paths.ts';
import type { WriteUp } from './tools/submit.ts';

/** Where a write-up's claims can be looked up. */
export interface Sources extends History {
  events: readonly TraceEvent[];
}

type Source = CheckedClaim['source'];

const LOCATION = /^(.+?):(\d+)(?:-(\d+))?(?::\d+)?$/;
/** The agent's own edit has usually moved the lines by the time that it cites them. */
const LINE_TOLERANCE = 15;
const SHORTEST_QUOTE = 3;
const MOST_CLAIMS = 8;
/** These tools only echo what the agent itself wrote. */
const ECHOING_TOOLS = new Set(['edit', 'remember', 'submit']);

function squeeze(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Whether `quote` occurs in `text`, white space aside. */
export function occursIn(text: string, quote: string): boolean {
  return squeeze(quote).length >= SHORTEST_QUOTE && squeeze(text).includes(squeeze(quote));
}

async function readCited(
  cite: string,
  { repository, commit }: Sources,
): Promise<{ path: string; first: number; last: number; lines: string[] } | null> {
  const [, given, first, last = first] = LOCATION.exec(cite.trim()) ?? [];
  if (given === undefined) return null;
  const path = displayPath(given);
  const text = path.startsWith('/') ? null : await repository.readFile(commit, path);
  return text === null ? null : { path, first: Number(first), last: Number(last), lines: text.split('\n') };
}

async function findInFile(cite: string, quote: string, sources: Sources): Promise<Source> {
  const cited = await readCited(cite, sources);
  if (!cited) return undefined;
  const { path, first, last, lines } = cited;
  const height = quote.trim().split('\n').length;
  const [line] = lines
    .map((_text, index) => index + 1)
    .filter((number) => number >= first - LINE_TOLERANCE && number <= last + LINE_TOLERANCE)
    .filter((number) => occursIn(lines.slice(number - 1, number - 1 + height).join('\n'), quote))
    .sort((a, b) => Math.abs(a - first) - Math.abs(b - first));
  return line === undefined ? undefined : { kind: 'line', path, line, quote };
}

async function findInCommit(cite: string, quote: string, sources: Sources): Promise<Source> {
  const commit = await ancestorNamed(sources, cite);
  if (!commit) return undefined;
  const shown = String(await sources.repository.git(['show', '--format=%B', commit]));
  const found = occursIn(shown, quote) || occursIn(shown.replace(/^[+-]/gm, ''), quote);
  return found ? { kind: 'commit', commit, quote } : undefined;
}

/** A branch inherits the results that its run of origin had observed. */
function inheritedOutput(messages: readonly Message[]): string {
  const calls = messages.flatMap((message) => (message.role === 'assistant' ? message.calls : []));
  const observing = calls.filter((call) => !ECHOING_TOOLS.has(call.name)).map((call) => call.id);
  return messages
    .flatMap((message) => (message.role === 'tool' && observing.includes(message.callId) ? [message.text] : []))
    .join('\n');
}

function observedText(event: TraceEvent): string {
  if (event.type === 'reproduction.finished') return event.reproduction.evidence;
  if (event.type === 'message.added') return /^<package [\s\S]*^<\/package>/m.exec(event.text)?.[0] ?? '';
  if (event.type === 'context.replaced') return inheritedOutput(event.messages);
  return event.type === 'tool.returned' && !ECHOING_TOOLS.has(event.tool) ? event.output : '';
}

function findInEvents(cite: string, quote: string, { events }: Sources): Source {
  const event = events.find((each) => (cite === 'output' || each.id === cite) && occursIn(observedText(each), quote));
  return event && { kind: 'event', eventId: event.id, quote };
}

async function checkClaim({ text, cite = '', quote = '' }: Claim, sources: Sources): Promise<CheckedClaim> {
  const source =
    findInEvents(cite, quote, sources) ??
    (await findInFile(cite, quote, sources)) ??
    (await findInCommit(cite, quote, sources));
  return { text: oneLine(text, 600), source };
}

/** Keeps of the agent's write-up only the quotes, places and commits that exist. */
export async function checkWriteUp(writeUp: WriteUp, sources: Sources): Promise<RootCause> {
  const cited = await readCited(writeUp.location ?? '', sources);
  const claims = (writeUp.chain ?? []).slice(0, MOST_CLAIMS);
  return {
    title: oneLine(writeUp.title ?? '', 100),
    symptom: oneLine(writeUp.symptom ?? '', 800),
    component: cited?.path ?? '',
    bugKind: oneLine(writeUp.kind ?? '', 100),
    location:
      cited && cited.first >= 1 && cited.first <= cited.lines.length
        ? { path: cited.path, line: cited.first }
        : undefined,
    chain: await Promise.all(claims.map((claim) => checkClaim(claim, sources))),
    fix: oneLine(writeUp.fix ?? '', 1200),
    introducedBy: await ancestorNamed(sources, writeUp.introduced_by?.trim() ?? ''),
  };
}
