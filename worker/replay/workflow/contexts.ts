import { CHECKOUT, HOME, SCRATCH } from '../../../sandbox/sandbox.ts';
import type { CiRun } from '../../../src/domain/ci-run.ts';
import { isRecord, mapValues, textOf, Unknown, type Value, type Values } from './expressions.ts';

/** What started a workflow. */
export interface Trigger {
  event: string;
  commit: string;
  /** `owner/name`, where the repository has one. */
  repository?: string;
  /** The branch that is checked out, where there is no real run to say. */
  branch?: string;
  defaultBranch?: string;
  /** The commit before a push, or the base of a pull request. */
  before?: string;
  ciRun?: CiRun;
  /** The outputs of the jobs that have been run, by `jobKey`. */
  outputs?: Record<string, Record<string, string>>;
}

export const EVENT_FILE = `${SCRATCH}/event.json`;
export const RUNNER_TEMP = `${HOME}/work/_temp`;
export const TOOL_CACHE = `${HOME}/work/_tool`;
/** The workspace of a job that checks the repository out into a folder of it. That folder links to the checkout. */
export const OUTER_WORKSPACE = `${HOME}/work/workspace`;

/** Where another repository's files are while its action runs. */
export function actionFolder({ name, commit }: { name: string; commit: string }): string {
  return `${HOME}/work/_actions/${name}/${commit}`;
}

/** Not a credential. Actions refuse an empty token before they get to the work that needs none. */
const NO_TOKEN = 'no-token-outside-ci';
const RUNNER = {
  os: 'Linux',
  arch: 'X64',
  name: 'agent-fix',
  environment: 'github-hosted',
  temp: RUNNER_TEMP,
  tool_cache: TOOL_CACHE,
};

/** The members of `github` that are plain text. Each is also a `GITHUB_` variable. */
function githubFacts({ event, commit, repository, ciRun, ...local }: Trigger): Record<string, string> {
  const isPull = event.startsWith('pull_request');
  const base = local.defaultBranch ?? 'main';
  const branch = ciRun?.headRef || local.branch || base;
  const ref = ciRun?.ref ?? (event === 'pull_request' ? 'refs/pull/1/merge' : `refs/heads/${isPull ? base : branch}`);
  return {
    event_name: event,
    event_path: EVENT_FILE,
    sha: commit,
    workspace: CHECKOUT,
    ref,
    ref_name: ref.replace(/^refs\/\w+\//, ''),
    ref_type: ref.startsWith('refs/tags/') ? 'tag' : 'branch',
    base_ref: isPull ? (ciRun?.baseRef ?? base) : '',
    head_ref: isPull ? branch : '',
    run_id: `${ciRun?.id ?? 1}`,
    run_number: `${ciRun?.number ?? 1}`,
    run_attempt: `${ciRun?.attempt ?? 1}`,
    actor: ciRun?.actor ?? 'agent-fix',
    triggering_actor: ciRun?.actor ?? 'agent-fix',
    server_url: 'https://github.com',
    api_url: 'https://api.github.com',
    graphql_url: 'https://api.github.com/graphql',
    ...(repository && { repository, repository_owner: repository.replace(/\/.*/, '') }),
  };
}

function overlay(under: Values, over: Values): Values {
  const merged = Object.entries(over).map(([key, value]) => {
    const below = under[key];
    return [key, isRecord(below) && isRecord(value) ? overlay(below, value) : value];
  });
  return { ...under, ...Object.fromEntries(merged) };
}

/** The real run's payload, over what follows from the commit and its branch. */
export function payloadOf(trigger: Trigger): Values {
  const { event, commit, before, defaultBranch } = trigger;
  const { ref = '', base_ref = '', head_ref = '', repository, repository_owner = '' } = githubFacts(trigger);
  const repo: Values = {
    ...(repository && {
      full_name: repository,
      name: repository.replace(/.*\//, ''),
      owner: { login: repository_owner },
    }),
    ...(defaultBranch && { default_branch: defaultBranch }),
  };
  const number = Number(/^refs\/pull\/(\d+)/.exec(ref)?.[1] ?? 1);
  const base = { ref: base_ref, repo, ...(before && { sha: before }) };
  const own: Values = event.startsWith('pull_request')
    ? { number, pull_request: { number, base, head: { ref: head_ref, sha: commit, repo } } }
    : { ref, after: commit, ...(before && { before }) };
  return overlay({ ...own, repository: repo }, (trigger.ciRun?.payload ?? {}) as Values);
}

/** What `GITHUB_EVENT_PATH` holds. Actions take the usual members of a payload for granted, so none is left out. */
export function eventFileOf(trigger: Trigger): string {
  const { actor = '', repository = 'local/repository', base_ref, server_url } = githubFacts(trigger);
  const [owner = '', name = ''] = repository.split('/');
  const user = { login: actor, type: 'User' };
  const repo: Values = {
    ...{ name, full_name: repository, owner: { login: owner }, html_url: `${server_url}/${repository}` },
    ...{ default_branch: base_ref || 'main', private: false, fork: false },
  };
  const side = { repo, user, sha: trigger.commit };
  const pull = { user, title: '', body: '', state: 'open', draft: false, labels: [], head: side, base: side };
  const author = { name: actor, email: '', username: actor };
  const commit = { id: trigger.commit, message: '', author, committer: author };
  const usual: Values = trigger.event.startsWith('pull_request')
    ? { action: 'synchronize', pull_request: pull }
    : { head_commit: commit, commits: [commit], pusher: author, created: false, deleted: false, forced: false };
  return JSON.stringify(overlay({ ...usual, sender: user, repository: repo }, payloadOf(trigger)));
}

/** A payload is never whole, so what it lacks is unknown rather than empty. */
function partlyKnown(source: string, value: Value): Value {
  if (!isRecord(value)) return value;
  const members = Object.entries(value).map(([key, member]) => [key, partlyKnown(`${source}.${key}`, member)]);
  return new Unknown(source, { members: Object.fromEntries(members), guess: value });
}

/** The contexts that every expression sees. Secrets are empty. */
export function baseScope(trigger: Trigger): Values {
  const event = partlyKnown('github.event', { pull_request: null, number: null, ...payloadOf(trigger) });
  return {
    github: new Unknown('github', { members: { ...githubFacts(trigger), token: NO_TOKEN, event } }),
    runner: { ...RUNNER, debug: '', workspace: `${HOME}/work` },
    secrets: { GITHUB_TOKEN: NO_TOKEN },
  };
}

/** The variables that GitHub's runner gives every step. `github` adds to that context, or replaces its members. */
export function defaultEnv(trigger: Trigger, github: Values): Record<string, string> {
  const named = (prefix: string, values: Record<string, string>): string[][] =>
    Object.entries(values).map(([name, value]) => [`${prefix}_${name.toUpperCase()}`, value]);
  return {
    CI: 'true',
    GITHUB_ACTIONS: 'true',
    // Actions cannot start without one.
    GITHUB_REPOSITORY: 'local/repository',
    ImageOS: 'ubuntu24',
    ...Object.fromEntries(named('GITHUB', { ...githubFacts(trigger), ...mapValues(github, textOf) })),
    ...Object.fromEntries(named('RUNNER', { ...RUNNER, workspace: `${HOME}/work` })),
  };
}
