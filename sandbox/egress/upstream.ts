import { matchRule, type Target } from './host-rules.ts';

/** The operator's own proxy, and the hosts that are reached without it. */
export interface Upstream {
  url: URL;
  bypass: readonly string[];
}

export function bypasses({ bypass }: Upstream, target: Target): boolean {
  const domains = bypass.map((entry) => entry.replace(/^\*?\./, ''));
  const isBelow = (domain: string): boolean => domain === '*' || `.${target.host}`.endsWith(`.${domain}`);
  return domains.some(isBelow) || matchRule(domains, target) !== null;
}
