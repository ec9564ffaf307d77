/** The name of our own check run. */
export const CHECK_NAME = 'agent-fix';

export function isRed(conclusion: string | null | undefined): boolean {
  return conclusion === 'failure' || conclusion === 'timed_out' || conclusion === 'error';
}

/** A check that only a person's signature can turn green. */
export function isSignatureCheck(name: string): boolean {
  return /\b(dco|cla|easycla|claassistant|sign(ed)?[- ]?off)\b/i.test(name);
}

/** Another service's verdict on coverage or a deployment, which running the tests cannot reproduce. */
export function isReportOnlyCheck(name: string): boolean {
  return /\b(codecov|coveralls|deploy|deployment|netlify|vercel)\b/i.test(name);
}

/** A merge queue's branches vanish, so no fix may be based on one. */
export function isMergeQueueBranch(branch: string): boolean {
  return branch.startsWith('gh-readonly-queue/');
}
