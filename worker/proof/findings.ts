import type { TestResult } from '../../src/domain/check-run.ts';
import type { Proof } from '../../src/domain/proof.ts';
import { listSome, oneLine } from '../../src/domain/text.ts';

/** One sentence about the patch. A `note` does not lower the verdict: it says what was not checked. */
export interface Finding {
  weight: 'refused' | 'review' | 'note';
  text: string;
}

export function refuse(text: string): Finding {
  return { weight: 'refused', text };
}

export function review(text: string): Finding {
  return { weight: 'review', text };
}

export function note(text: string): Finding {
  return { weight: 'note', text };
}

export function refuses(findings: readonly Finding[]): boolean {
  return findings.some((finding) => finding.weight === 'refused');
}

export function namesOf(tests: readonly TestResult[]): string {
  return listSome(tests.map((test) => `"${oneLine(test.name, 160)}"`));
}

/** The gravest finding decides. `grounds` is the reason given when nothing speaks against the patch. */
export function decide(
  findings: readonly Finding[],
  grounds: string,
): Pick<Proof, 'verdict' | 'reasons' | 'notChecked'> {
  const texts = (weight: Finding['weight']): string[] => [
    ...new Set(findings.filter((finding) => finding.weight === weight).map((finding) => finding.text)),
  ];
  const reasons = [...texts('refused'), ...texts('review')];
  if (reasons.length === 0) return { verdict: 'verified', reasons: [grounds], notChecked: texts('note') };
  return { verdict: refuses(findings) ? 'refused' : 'review', reasons, notChecked: texts('note') };
}
