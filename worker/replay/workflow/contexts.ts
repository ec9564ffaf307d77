import { CHECKOUT, HOME } from '../../../sandbox/sandbox.ts';
import { Unknown, type Values } from './expressions.ts';

export interface Trigger {
  event: string;
  commit: string;
}

/** Only the home folder is both outside the checkout and kept with an installed environment. */
const RUNNER = { os: 'Linux', arch: 'X64', temp: HOME, tool_cache: HOME, workspace: HOME, debug: '' };

/** The contexts that every expression sees. What depends on the event's payload is unknown; secrets are empty. */
export function baseScope({ event, commit }: Trigger): Values {
  const github: Values = {
    event_name: event,
    sha: commit,
    workspace: CHECKOUT,
    token: '',
    run_id: '1',
    run_number: '1',
    run_attempt: '1',
    server_url: 'https://github.com',
    ...(event === 'pull_request' && { ref: 'refs/pull/1/merge', ref_name: '1/merge', ref_type: 'branch' }),
    ...(!event.startsWith('pull_request') && {
      head_ref: '',
      base_ref: '',
      event: new Unknown('github.event', { members: { pull_request: null } }),
    }),
  };
  return {
    github: new Unknown('github', { members: github }),
    runner: new Unknown('runner', { members: { ...RUNNER, environment: 'github-hosted' } }),
    secrets: {},
  };
}

/** `GITHUB_ACTIONS` is set because scripts and test suites behave differently with it. */
export function defaultEnv({ event, commit }: Trigger, jobId: string): Record<string, string> {
  return {
    CI: 'true',
    GITHUB_ACTIONS: 'true',
    GITHUB_WORKSPACE: CHECKOUT,
    GITHUB_EVENT_NAME: event,
    GITHUB_SHA: commit,
    GITHUB_JOB: jobId,
    GITHUB_STEP_SUMMARY: '/dev/null',
    RUNNER_OS: RUNNER.os,
    RUNNER_ARCH: RUNNER.arch,
    RUNNER_TEMP: RUNNER.temp,
    RUNNER_TOOL_CACHE: RUNNER.tool_cache,
    RUNNER_WORKSPACE: RUNNER.workspace,
  };
}
