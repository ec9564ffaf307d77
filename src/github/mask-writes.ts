import type { Octokit } from '@octokit/rest';
import { scrubDeep } from '../domain/scrub.ts';

/** What people read in a comment, a review, a pull request or a check run. Files and commits must stay as proven. */
const READ_BY_PEOPLE = ['title', 'body', 'comments', 'output'];

/** The one gate through which our text reaches GitHub, so that no caller can forget to mask it. */
export function maskWrites(octokit: Octokit): void {
  octokit.hook.before('request', (options) => {
    for (const field of READ_BY_PEOPLE) if (field in options) options[field] = scrubDeep(options[field]);
  });
}
