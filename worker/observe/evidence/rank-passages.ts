import MiniSearch from 'minisearch';
import { stemmer } from 'stemmer';
import { isDefinition } from './code-lines.ts';
import type { Passage } from './passages.ts';

/** Rare in code, so that they would count for much, and yet about nothing. */
const FILLER = new Set(
  (
    'a about after all also although an and are as at be been but by can could do does each expect expected for from ' +
    'has have i if in into is it its me my no not now of on one only or other our same should so still than that the ' +
    'their then there they this to too two was we what when where which while will with would'
  ).split(' '),
);

/** `maxRetries` and `max_retries` give the same terms: the whole name, and the stem of each part. */
function termsOf(word: string): string[] {
  const parts = word
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .split('_')
    .filter(Boolean);
  const stems = parts.filter((part) => /^[a-z]./.test(part) && !FILLER.has(part)).map(stemmer);
  return parts.length > 1 ? [parts.join('_'), ...stems] : stems;
}

function headingOf({ text }: Passage): string | undefined {
  return text.split('\n').find(isDefinition);
}

/** The passages that share words with the query, best first, by BM25. */
export function rankPassages(passages: readonly Passage[], query: string): Passage[] {
  const index = new MiniSearch({
    fields: ['path', 'heading', 'text'],
    tokenize: (text) => [...(text.match(/\w+/g) ?? [])],
    processTerm: termsOf,
  });
  index.addAll(passages.map((passage, id) => ({ ...passage, id, heading: headingOf(passage) })));
  return index.search(query).flatMap(({ id }) => passages[id] ?? []);
}
