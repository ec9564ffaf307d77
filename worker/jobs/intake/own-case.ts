import type { Subject } from '../../../src/domain/job.ts';
import { findIssue } from '../../../src/github/issues.ts';
import type { Intake } from './intake.ts';

/** What a case is about. An issue's case can be read from GitHub again, should Redis have lost it. */
export async function subjectOfCase({ state, delivery, github }: Intake, caseId: string): Promise<Subject | null> {
  const known = await state.cases.get(delivery.repositoryId, caseId);
  const number = Number(/^issue-(\d+)$/.exec(caseId)?.[1]);
  if (known || !number) return known?.subject ?? null;
  const issue = await findIssue(github, number);
  return issue?.text ? { kind: 'issue', number, text: issue.text, labelled: false } : null;
}
