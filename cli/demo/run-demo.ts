import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { startGitHub } from '../../demo/github/index.ts';
import { stageScenarios } from '../../demo/scenarios.ts';
import { startScriptedModel } from '../../demo/scripted-model.ts';
import { removeTree } from '../../sandbox/bubblewrap/folder-layers.ts';
import { messageOf, UsageError } from '../../src/domain/errors.ts';
import { renderRunPage } from '../../src/pages/run-page.ts';
import { startPrivateRedis } from '../../src/queue/private-redis.ts';
import type { RunStore } from '../../src/runs/run-store.ts';
import { progress } from '../output.ts';
import { openModels } from '../settings/models.ts';
import { openRunStore } from '../settings/store.ts';
import { startApp } from './app-under-demo.ts';
import { playScenario, type ScenarioResult } from './play-scenario.ts';

export interface DemoOptions {
  out?: string;
  scripted?: boolean;
}

type OnExit = (cleanUp: () => unknown) => void;

/** The operator's own App, queue and runs stay out of the demo. An empty variable counts as unset. */
const OWN_SETTINGS: NodeJS.ProcessEnv = {
  HOST: '127.0.0.1',
  PORT: '0',
  LOG_LEVEL: 'info',
  PRIVATE_KEY_PATH: '',
  AGENT_FIX_S3_URL: '',
  AGENT_FIX_DRY_RUN: '',
  AGENT_FIX_PUBLIC_URL: '',
  AGENT_FIX_DRAIN_SECONDS: '0',
};

async function modelSettings({ scripted }: DemoOptions, onExit: OnExit): Promise<NodeJS.ProcessEnv> {
  const configured = scripted ? null : openModels();
  if (configured) {
    progress(`The model is ${configured.main.name}, as configured.`);
    return {};
  }
  progress('No model is in use: the demo replays a scripted recording of tool calls (demo/script.yml).');
  const { baseUrl, stop } = await startScriptedModel();
  onExit(stop);
  return {
    OPENAI_BASE_URL: baseUrl,
    OPENAI_API_KEY: '',
    AGENT_FIX_MODEL: 'scripted',
    AGENT_FIX_MODEL_API: 'chat',
    AGENT_FIX_RESEARCH_MODEL: '',
    AGENT_FIX_PRICE_INPUT: '0',
    AGENT_FIX_PRICE_OUTPUT: '0',
  };
}

async function keep(folder: string, store: RunStore, { scenario, result, pull }: ScenarioResult): Promise<void> {
  if (pull) await writeFile(path.join(folder, `${scenario.name}.md`), `# ${pull.title}\n\n${pull.body}\n`);
  if (result) await writeFile(path.join(folder, `${scenario.name}.html`), await renderRunPage(store, result.runId));
}

async function perform(options: DemoOptions, signal: AbortSignal, onExit: OnExit): Promise<ScenarioResult[]> {
  progress('GitHub is a local stand-in. The server, the queue, the sandbox and the proof are real.');
  const model = await modelSettings(options, onExit);
  const data = await mkdtemp(path.join(tmpdir(), 'agent-fix-demo-'));
  onExit(() => removeTree(data));
  const redis = await startPrivateRedis(data);
  onExit(redis.stop);
  const github = await startGitHub();
  onExit(github.stop);
  const env = { ...process.env, ...OWN_SETTINGS, ...github.env, ...model, AGENT_FIX_DATA_DIR: data };
  const app = await startApp(env, redis.url);
  onExit(app.stop);
  github.app.webhookUrl = app.webhookUrl;

  const store = openRunStore(env);
  const results: ScenarioResult[] = [];
  for (const scenario of await stageScenarios(github)) {
    const played = await playScenario({ github, app, store, signal }, scenario);
    if (options.out !== undefined) await keep(options.out, store, played);
    results.push(played);
  }
  return results;
}

/** Plays every scenario, and leaves no process and no file behind but those in `out`, even after Ctrl-C. */
export async function runDemo(options: DemoOptions): Promise<ScenarioResult[]> {
  if (options.out !== undefined) {
    await mkdir(options.out, { recursive: true }).catch((error: unknown) => {
      throw new UsageError(`--out cannot be used: ${messageOf(error)}`, 'Name a folder that you may write to.');
    });
  }
  const cleanUps: (() => unknown)[] = [];
  const interruption = new AbortController();
  const interrupt = (): void => interruption.abort(new Error('The demo was interrupted.'));
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  try {
    return await perform(options, interruption.signal, (cleanUp) => cleanUps.unshift(cleanUp));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}
