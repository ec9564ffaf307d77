/** The name of our own check run. */
export const CHECK_NAME = 'agent-fix';

export function isRed(conclusion: string | null | undefined): boolean {
  return conclusion === 'failure' || conclusion === 'timed_out' || conclusion === 'error';
}

/** A run in which a job ran out of time ends as cancelled, so only its jobs can tell. */
export function mayBeRed(conclusion: string | null | undefined): boolean {
  return isRed(conclusion) || conclusion === 'cancelled';
}

const DELIBERATE_EVENTS = [
  'deployment',
  'deployment_status',
  'page_build',
  'registry_package',
  'release',
  'repository_dispatch',
  'workflow_dispatch',
];

/** Someone started the run to do something, and not to learn whether a commit is sound. */
export function isDeliberateEvent(event: string): boolean {
  return DELIBERATE_EVENTS.includes(event);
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
