import { randomUUID } from 'node:crypto';
import { Webhooks } from '@octokit/webhooks';
import { Agent, request } from 'undici';
import { packageFile } from '../../src/domain/package-file.ts';
import { countAllJobs } from '../../src/queue/queues.ts';
import { timeMs } from '../timing.ts';
import { SERVE, startRig } from './rig.ts';

const CONNECTIONS = 50;

async function send(url: string, body: string, signature: string, count: number): Promise<void> {
  const dispatcher = new Agent({ connections: CONNECTIONS });
  const headers = { 'content-type': 'application/json', 'x-github-event': 'issues', 'x-hub-signature-256': signature };
  let remaining = count;
  async function connection(): Promise<void> {
    while (remaining-- > 0) {
      const response = await request(url, {
        method: 'POST',
        body,
        dispatcher,
        headers: { ...headers, 'x-github-delivery': randomUUID() },
      });
      await response.body.dump();
    }
  }
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  await dispatcher.close();
}

/** Sends the same signed deliveries to our server, whose Redis syncs every write, and to an empty Probot app. */
export async function benchBurst(count: number): Promise<{ lost: number; shareOfEmptyProbot: number }> {
  const rig = await startRig();
  try {
    const { github } = rig;
    await github
      .createRepository('owner/repo', { files: { a: '' } })
      .openIssue({ title: 'It breaks', labels: ['agent-fix'] });
    const body = JSON.stringify(github.deliveries.find(({ payload }) => payload.action === 'labeled')?.payload);
    const signature = await new Webhooks({ secret: github.app.webhookSecret }).sign(body);
    const [ours, empty] = await Promise.all([
      rig.listen(SERVE),
      rig.listen([packageFile('dist/bench/app/empty-probot.js')]),
    ]);
    const emptyMs = await timeMs(() => send(empty, body, signature, count));
    const oursMs = await timeMs(() => send(ours, body, signature, count));
    return { lost: count - (await countAllJobs(rig.state.queues)).waiting, shareOfEmptyProbot: emptyMs / oursMs };
  } finally {
    await rig.stop();
  }
}
