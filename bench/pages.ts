import { generateKeyPairSync } from 'node:crypto';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { TRACE_VERSION, type TraceEvent } from '../src/domain/events.ts';
import { createGitHubApp } from '../src/github/app.ts';
import { createPagesHandler } from '../src/pages/handler.ts';
import { startPrivateRedis } from '../src/queue/private-redis.ts';
import { openState } from '../src/queue/state.ts';
import { createFolderStore } from '../src/runs/folder-store.ts';
import { newRunId } from '../src/runs/run-id.ts';
import { formatEvent } from '../src/runs/trace-format.ts';
import { createLog } from '../src/server/log.ts';
import { startServer } from '../src/server/server.ts';
import { median, timeMs } from './timing.ts';

// The operator's pages at 3,000 and at 30,000 runs: two servers with a Redis each, asked in turn.

const SIZES = [3000, 30_000];
const REPOSITORIES = 20;
const ROUNDS = 41;
const TOKEN = 'the-benchmarks-token';
const QUERIES = {
  'The list': '',
  'One result': 'result=setup_failed',
  'A repository': 'repository=acme/r1',
  'A search that finds one run': 'q=kettle',
  'A number': 'number=1',
};

const stops: (() => unknown)[] = [];

function traceOf(index: number, time: string): TraceEvent[] {
  const repositoryId = (index % REPOSITORIES) + 1;
  const repository = `acme/r${repositoryId}`;
  const number = index + 1;
  const title = index === 7 ? 'The kettle leaks' : `The total of order ${index} is off by a cent`;
  const place = { installationId: 1, repository, repositoryId, webUrl: '', caseId: `issue-${number}` };
  const envelope = { parentId: null, time };
  const admitted = { type: 'run.admitted', version: TRACE_VERSION, subject: { kind: 'issue', title, number } } as const;
  const published = {
    type: 'run.published',
    deed: 'opened',
    number: number + 1e6,
    url: '',
    verdict: 'verified',
  } as const;
  const kind = ['fixed', 'not_fixed', 'setup_failed'][index % 3] ?? '';
  return [
    { ...envelope, id: 'n1', ...admitted, ...place },
    {
      ...envelope,
      id: 'n2',
      type: 'run.closed',
      kind,
      headline: 'Done',
      text: 'It ended for some such reason as this one.',
    },
    ...(kind === 'fixed' ? [{ ...envelope, id: 'n3', ...published }] : []),
  ];
}

/** Returns a function that fetches one of its pages. */
async function serve(runs: number): Promise<(query: string) => Promise<string>> {
  const folder = await mkdtemp(path.join(tmpdir(), 'bench-pages-'));
  stops.push(() => rm(folder, { recursive: true, force: true }));
  for (let index = 0; index < runs; index++) {
    const time = new Date(Date.now() - (runs - index) * 60_000);
    const runFolder = path.join(folder, 'runs', newRunId(time));
    await mkdir(runFolder, { recursive: true });
    await writeFile(path.join(runFolder, 'trace.jsonl'), traceOf(index, time.toISOString()).map(formatEvent).join(''));
  }
  const log = createLog('warn');
  const redis = await startPrivateRedis(folder);
  const state = openState(redis.url, log);
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const key = String(privateKey.export({ type: 'pkcs8', format: 'pem' }));
  const app = createGitHubApp({ appId: 1, privateKey: key, apiUrl: 'http://127.0.0.1:1' });
  const store = createFolderStore(path.join(folder, 'runs'));
  const handlers = [createPagesHandler({ store, state, app, log, operatorToken: TOKEN, signInClient: undefined })];
  const server = await startServer({ host: '127.0.0.1', port: 0, handlers, log });
  stops.push(redis.stop, state.close, server.close);

  async function get(query: string): Promise<string> {
    const response = await fetch(`${server.url}/runs?${query}`, { headers: { authorization: `Bearer ${TOKEN}` } });
    const page = await response.text();
    if (!response.ok) throw new Error(`/runs?${query} answered ${response.status}`);
    return page;
  }
  const indexingMs = await timeMs(async () => {
    while ((await get('')).includes('data-live="true"'));
  });
  if (!(await get('q=kettle')).includes('The kettle leaks')) throw new Error('The search misses a run');
  console.log(`${runs} runs were indexed in ${(indexingMs / 1000).toFixed(1)} s, which happens once.`);
  return get;
}

try {
  const servers = [];
  for (const size of SIZES) servers.push({ get: await serve(size) });
  for (const [name, query] of Object.entries(QUERIES)) {
    const times = servers.map((): number[] => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, { get }] of servers.entries()) times[index]?.push(await timeMs(() => get(query)));
    }
    const [small = 0, large = 0] = times.map(median);
    console.log(
      `${name}: ${(large / small).toFixed(2)} times as long (${small.toFixed(1)} and ${large.toFixed(1)} ms)`,
    );
  }
} finally {
  for (const stop of stops.reverse()) await stop();
}
