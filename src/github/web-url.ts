import type { GitHubApp } from './app.ts';

/** github.com and ghe.com have their API on a subdomain, and Enterprise Server below a path. */
export function webUrlOf(apiUrl: string): string {
  const { origin, pathname } = new URL(apiUrl);
  return pathname.startsWith('/api/') ? origin : origin.replace('://api.', '://');
}

export function siteOf({ octokit }: GitHubApp): string {
  return webUrlOf(octokit.request.endpoint.DEFAULTS.baseUrl);
}
