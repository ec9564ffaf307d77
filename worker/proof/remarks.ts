import type { TestResult } from '../../src/domain/check-run.ts';
import type { Proof, Topic } from '../../src/domain/proof.ts';
import { listSome, oneLine } from '../../src/domain/text.ts';

/** One sentence about the patch. A `note` does not lower the verdict: it says what was not checked. */
export interface Remark {
  weight: 'refused' | 'review' | 'note';
  text: string;
  topic?: Topic;
}

export function refuse(text: string, topic?: Topic): Remark {
  return { weight: 'refused', text, topic };
}

export function review(text: string, topic?: Topic): Remark {
  return { weight: 'review', text, topic };
}

export function note(text: string): Remark {
  return { weight: 'note', text };
}

export function refuses(remarks: readonly Remark[]): boolean {
  return remarks.some((remark) => remark.weight === 'refused');
}

export function namesOf(tests: readonly Pick<TestResult, 'name'>[]): string {
  return listSome(tests.map((test) => `"${oneLine(test.name, 160)}"`));
}

export function lowersVerdict(remarks: readonly Remark[]): boolean {
  return remarks.some((remark) => remark.weight !== 'note');
}

/** The gravest remark decides. `grounds` is the reason given when nothing speaks against the patch. */
export function decide(
  remarks: readonly Remark[],
  grounds: string,
): Pick<Proof, 'verdict' | 'reasons' | 'topics' | 'notChecked'> {
  const weighing = (weight: Remark['weight']): Remark[] => remarks.filter((remark) => remark.weight === weight);
  const textsOf = (list: readonly Remark[]): string[] => [...new Set(list.map(({ text }) => text))];
  const against = [...weighing('refused'), ...weighing('review')];
  const notChecked = textsOf(weighing('note'));
  if (against.length === 0) return { verdict: 'verified', reasons: [grounds], notChecked };
  const topics = [...new Set(against.flatMap(({ topic }) => topic ?? []))];
  return { verdict: refuses(remarks) ? 'refused' : 'review', reasons: textsOf(against), topics, notChecked };
}
