import { setTimeout as sleep } from 'node:timers/promises';
import type { GitHub } from '../../demo/github/index.ts';
import type { PullRequest } from '../../demo/github/world.ts';
import type { Scenario } from '../../demo/scenarios.ts';
import { lastEvent } from '../../src/domain/events.ts';
import type { RepairResult } from '../../src/domain/result.ts';
import type { RunStore } from '../../src/runs/run-store.ts';
import { describeEvent } from '../describe-event.ts';
import { progress } from '../output.ts';
import type { AppUnderDemo } from './app-under-demo.ts';

export interface Stage {
  github: GitHub;
  app: AppUnderDemo;
  store: RunStore;
  signal: AbortSignal;
}

export interface ScenarioResult {
  scenario: Scenario;
  result: RepairResult | undefined;
  /** The pull request that the scenario opened or added to, as it then stood. */
  pull: Pick<PullRequest, 'number' | 'title' | 'body' | 'base'> | undefined;
  /** The proof said so, and the tree on the pull request's branch is the one that it ran on. */
  verified: boolean;
}

const POLL_MS = 200;
/** The queues are counted one after another, so a single count can miss a job that moves between them. */
const IDLE_POLLS = 3;

/** Shows the progress of the run that the scenario started, until the App has nothing left to do. */
async function watch({ app, store, signal }: Stage, earlierRuns: string[]): Promise<RepairResult | undefined> {
  let shown = 0;
  let idlePolls = 0;
  for (;;) {
    signal.throwIfAborted();
    idlePolls = (await app.isIdle()) ? idlePolls + 1 : 0;
    const runId = (await store.list()).find((id) => !earlierRuns.includes(id));
    const events = (runId && (await store.read(runId))) || [];
    for (const line of events.slice(shown).map(describeEvent)) if (line !== null) progress(`  ${line}`);
    shown = events.length;
    if (idlePolls === IDLE_POLLS) return lastEvent(events, 'run.finished')?.result;
    await sleep(POLL_MS);
  }
}

export async function playScenario(stage: Stage, scenario: Scenario): Promise<ScenarioResult> {
  const { repository } = scenario;
  const earlierRuns = await stage.store.list();
  const earlierHeads = repository.pullRequests.map((pull) => pull.head.sha);
  progress(`\n${scenario.description}`);
  await scenario.play();
  const result = await watch(stage, earlierRuns);
  const pull = repository.pullRequests.find(
    ({ user, head }) => user === stage.github.botLogin && !earlierHeads.includes(head.sha),
  );
  const pushedTree = pull && repository.state.git.resolve(pull.head.sha, 'tree');
  return {
    scenario,
    result,
    pull: pull && { ...pull },
    verified: result?.verdict === 'verified' && pushedTree === result.tree,
  };
}
