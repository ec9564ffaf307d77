import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, onTestFailed } from 'vitest';
import { startGitHub } from '../../../demo/github/index.ts';
import { countAllJobs } from '../../../src/queue/queues.ts';
import { createLog } from '../../../src/server/log.ts';
import { healthHandler, metricsHandler } from '../../../src/server/monitoring.ts';
import { startServer } from '../../../src/server/server.ts';
import { WEBHOOK_PATH, webhookHandler } from '../../../src/server/webhook-handler.ts';
import { startWorkers } from '../../../worker/jobs/workers.ts';
import { git, temporaryFolder } from '../../support/folders.ts';
import { testRedis } from '../../support/redis.ts';
import { credentialsOf, workerContext } from './context.ts';
import { fakeRepair, fakeVerify } from './fake-pipeline.ts';

export const FILES = { 'sum.js': 'export const sum = (a, b) => a - b;\n', 'README.md': '# Sums\n' };

/** A workflow file with these jobs, each given by the keys that it has besides its machine and its test step. */
export function workflowFile(jobs, { on = ['push', 'pull_request'], name = 'ci', ...keys } = {}) {
  const plain = { 'runs-on': 'ubuntu-latest', steps: [{ run: 'npm test' }] };
  const whole = Object.entries(jobs).map(([id, job]) => [id, job.uses ? job : { ...plain, ...job }]);
  return { [`.github/workflows/${name}.yml`]: JSON.stringify({ name, on, ...keys, jobs: Object.fromEntries(whole) }) };
}

export function testLog(name = 'adds') {
  return `##[group]Run npm test\nnpm test\n##[endgroup]\nTAP version 13\nnot ok 1 - ${name}\n  ---\n  error: 'Expected values to be strictly equal'\n  ...\n# fail 1\n##[error]Process completed with exit code 1.\n`;
}

export async function until(condition, what = condition.toString()) {
  for (const deadline = Date.now() + 200_000; !(await condition()); await sleep(30)) {
    if (Date.now() > deadline) throw new Error(`Never happened: ${what}`);
  }
}

const stops = [];
afterAll(async () => {
  for (const stop of stops.reverse()) await stop();
});

/** The server, Redis and the workers in this process, against the stand-in. Each test takes a repository of its own. */
export async function startApp({ env: settings, worker = true, pipeline, services } = {}) {
  const [github, redis] = await Promise.all([startGitHub(), testRedis()]);
  const env = {
    ...github.env,
    REDIS_URL: redis.url,
    AGENT_FIX_DATA_DIR: temporaryFolder(),
    AGENT_FIX_DRAIN_SECONDS: '0',
    ...settings,
  };
  const logged = [];
  const log = createLog('info', { write: (line) => logged.push(line) });
  const repositories = new Map();

  function repair(input, given) {
    const repo = repositories.get(input.task.repositoryId);
    repo.repairs.push({ ...input, limits: given.limits });
    return fakeRepair(repo.script)(input, given);
  }
  function verifyPatch(input) {
    const repo = repositories.get(input.task.repositoryId);
    repo.proofs.push(input);
    return fakeVerify(repo.verdictOf)(input);
  }

  const context = workerContext({ env, pipeline: pipeline ?? { repair, verifyPatch }, log, services, now: github.now });
  const { state, metrics } = context;
  const webhooks = await webhookHandler({
    credentials: credentialsOf(env),
    secret: env.WEBHOOK_SECRET,
    state,
    metrics,
    log,
  });
  const handlers = [webhooks, healthHandler(state.redis), metricsHandler(metrics, env.AGENT_FIX_METRICS_TOKEN)];
  const server = await startServer({ host: '127.0.0.1', port: 0, handlers, log });
  github.app.webhookUrl = server.url + WEBHOOK_PATH;
  let workers = worker ? startWorkers(context) : null;
  stops.push(github.stop, state.close, server.close, () => workers?.drain());

  async function idle() {
    await github.settled();
    const { waiting, active, delayed } = await countAllJobs(state.queues);
    return waiting + active + delayed === 0 && (await state.runs.listAll()).length === 0;
  }

  return {
    github,
    context,
    state,
    env,
    logged,
    url: server.url,

    /** Resolves once no delivery, job or run is left. Retries are brought forward, so that no test waits for a backoff. */
    async settle() {
      await until(async () => {
        for (const queue of Object.values(state.queues)) await queue.promoteJobs();
        return (await idle()) && (await idle());
      }, 'the queues emptying');
    },

    async stopWorkers() {
      await workers?.drain();
      workers = null;
    },

    startWorkers() {
      workers = startWorkers(context);
    },

    /** `script` and `verdictOf` play the pipeline; `repairs` and `proofs` hold what it was given. */
    repository({ script, verdictOf, owner = `owner${repositories.size}`, config, files, ...options } = {}) {
      const name = `${owner}/sums${repositories.size}`;
      const all = { ...FILES, ...files, ...(config && { '.github/agent-fix.yml': config }) };
      const repo = github.createRepository(name, { files: options.importFrom ? undefined : all, ...options });
      const from = logged.length;
      onTestFailed(() => console.error(logged.slice(from).join('')));
      repositories.set(repo.state.id, repo);
      return Object.assign(repo, {
        name,
        script,
        verdictOf,
        repairs: [],
        proofs: [],
        git: (...args) => git(repo.state.git.folder, ...args).trim(),
        labelledIssue: (fields) =>
          repo.openIssue({ title: 'sum subtracts', body: 'sum(2, 1) is 1', labels: ['agent-fix'], ...fields }),
        redRun: (fields) => repo.runWorkflow({ jobs: [{ name: 'test', log: testLog() }], ...fields }),
        requests: () => github.requests.filter((request) => request.path.includes(`/${name}`)),
      });
    },
  };
}

/** The bodies of the App's comments on an issue or pull request. */
export function said(issue) {
  return issue.comments.filter((comment) => comment.user === 'agent-fix[bot]').map((comment) => comment.body);
}
