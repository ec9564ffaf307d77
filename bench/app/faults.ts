import type { ChildProcess } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import type { Delivery } from '../../demo/github/webhooks.ts';
import { keyOf } from '../../src/queue/connection.ts';
import { startInstantModel } from './instant-model.ts';
import { end, type Rig, SERVE, startRig, until } from './rig.ts';

export interface FaultReport {
  repairs: number;
  injected: Record<string, number>;
  lostJobs: number;
  duplicatePullRequests: number;
  duplicateComments: number;
  leftoverProcesses: number;
  /** Of the one worker that is never killed: after a tenth of the repairs, and after all. */
  residentMegabytes: [number, number];
}

const REPOSITORIES = 5;
const IN_FLIGHT = 8;
const PATIENCE_MS = 180_000;
const FILES = {
  'check.sh': 'test -s answer.txt\n',
  'answer.txt': '',
  '.github/agent-fix.yml':
    'setup: { test: sh check.sh }\nagent: { evidence: false, challenger: false }\npullRequests: { maxOpen: 1000 }\n',
};

function seededPicker(seed: string): (count: number) => number {
  let draws = 0;
  return (count) => createHash('sha256').update(`${seed}:${draws++}`).digest().readUInt32BE() % count;
}

function readProcess(pid: string | number | undefined, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function residentMegabytes({ pid }: ChildProcess): number {
  return Math.round(Number(/VmRSS:\s+(\d+)/.exec(readProcess(pid, 'status'))?.[1]) / 1024);
}

/** Sandboxes and git have the data folder among their arguments or variables. */
function processesOf(folder: string): string[] {
  return readdirSync('/proc').filter(
    (pid) => /^\d+$/.test(pid) && (readProcess(pid, 'cmdline') + readProcess(pid, 'environ')).includes(folder),
  );
}

function faultsOf(rig: Rig, workers: ChildProcess[], pick: (count: number) => number): Record<string, () => unknown> {
  const { github } = rig;
  return {
    async 'worker killed'(): Promise<void> {
      const [victim] = workers.splice(pick(workers.length), 1, rig.startWorker());
      if (victim) await end(victim, 'SIGKILL');
    },
    'Redis killed': rig.restartRedis,
    'delivery repeated': () =>
      Promise.all(github.deliveries.slice(pick(github.deliveries.length)).slice(0, 3).map(github.redeliver)),
    '502 before a request': () => github.fail(/./, { nth: 1 + pick(10) }),
    '502 after a write': () => github.fail((request) => request.writes, { nth: 1 + pick(5), when: 'after' }),
    'connection dropped after a write': () =>
      github.fail((request) => request.writes, { nth: 1 + pick(5), when: 'after', drop: true }),
    'rate limit': () => github.rateLimit(/\/repos\//, { nth: 1 + pick(10) }),
  };
}

/** Labels issues for three workers with real sandboxes and proofs, and causes one seeded fault for each issue. */
export async function benchFaults(repairs: number, seed: string): Promise<FaultReport> {
  const pick = seededPicker(seed);
  const model = await startInstantModel((request) => `echo ${/Case (\d+)/.exec(request)?.[1]} > answer.txt`);
  const rig = await startRig({ OPENAI_BASE_URL: model.baseUrl, AGENT_FIX_LOCK_SECONDS: '5' });
  const { github, state } = rig;
  const webhookUrl = await rig.listen(SERVE);
  const survivor = rig.startWorker();
  const workers = [rig.startWorker(), rig.startWorker()];
  const faults = Object.entries(faultsOf(rig, workers, pick));
  const repositories = Array.from({ length: REPOSITORIES }, (_, index) =>
    github.createRepository(`owner${index}/repo`, { files: FILES }),
  );
  const pulls = (): string[] =>
    repositories.flatMap((repo) => repo.pullRequests.map((pull) => `${repo.readFile(pull.head.sha, 'answer.txt')}`));
  const opened = (): number => repositories.reduce((sum, repo) => sum + repo.pullRequests.length, 0);
  const injected: Record<string, number> = { 'delivery reordered': 0 };
  const issues = [];
  let heldBack: Delivery[] = [];
  let early = 0;

  /** Backoffs are brought forward, so that minutes of waiting are not measured. */
  async function hurry(): Promise<void> {
    await Promise.allSettled(Object.values(state.queues).map((queue) => queue.promoteJobs()));
  }

  for (let index = 0; index < repairs; index++) {
    const late = pick(8) === 0;
    const sent = github.deliveries.length;
    github.app.webhookUrl = late ? null : webhookUrl;
    issues.push(
      await repositories[index % REPOSITORIES]?.openIssue({
        title: `Case ${index}`,
        body: 'No answer.',
        labels: ['agent-fix'],
      }),
    );
    const fresh = github.deliveries.slice(sent);
    github.app.webhookUrl = webhookUrl;
    for (const delivery of heldBack) await github.redeliver(delivery);
    heldBack = late ? fresh : [];
    injected['delivery reordered'] = Number(injected['delivery reordered']) + Number(late);
    const [name = '', cause] = faults[pick(faults.length)] ?? [];
    injected[name] = (injected[name] ?? 0) + 1;
    await cause?.();
    await until(() => hurry().then(() => index - opened() < IN_FLIGHT), 10_000);
    if (opened() <= repairs / 10) early = residentMegabytes(survivor);
  }

  // What failed while Redis was down is for the App to ask for again. A new worker does so at its start,
  // and at once if it knows of no earlier try.
  await until(
    async () =>
      Boolean(
        await state.redis
          .del(['scanning-deliveries', 'missed-deliveries', 'deliveries-scanned-at'].map((name) => keyOf(name)))
          .then(
            () => true,
            () => false,
          ),
      ),
    PATIENCE_MS,
  );
  rig.startWorker();
  await until(
    () => hurry().then(async () => opened() >= repairs && (await rig.isIdle().catch(() => false))),
    PATIENCE_MS,
  );
  const answers = pulls();
  const comments = issues.map((issue) => issue?.comments.filter((comment) => comment.user === github.botLogin) ?? []);
  const finished = comments.filter(
    (own, index) => answers.includes(`${index}\n`) && own.some(({ body }) => body.includes('Opened #')),
  );
  const late = residentMegabytes(survivor);
  model.stop();
  await rig.stop();
  await until(() => processesOf(rig.folder).length === 0, 5000);
  return {
    repairs,
    injected,
    lostJobs: repairs - finished.length,
    duplicatePullRequests: answers.length - new Set(answers).size,
    duplicateComments: comments.reduce((sum, own) => sum + Math.max(0, own.length - 1), 0),
    leftoverProcesses: processesOf(rig.folder).length,
    residentMegabytes: [early, late],
  };
}
