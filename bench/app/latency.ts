import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { eventsOf, lastEvent } from '../../src/domain/events.ts';
import { createFolderStore } from '../../src/runs/folder-store.ts';
import { makeSlowProject } from '../proof.ts';
import { timeMs } from '../timing.ts';
import { startInstantModel } from './instant-model.ts';
import { SERVE, startRig, until } from './rig.ts';

const WORKFLOW = 'on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: node --test\n';
const LOG =
  '##[group]Run node --test\n##[endgroup]\nnot ok 1 - doubles\n##[error]Process completed with exit code 1.\n';
const PATIENCE_MS = 600_000;

/** From a red run's webhook to its pull request, in units of two bare runs of a 20 s suite. Evidence is part of it. */
export async function benchLatency(): Promise<{ webhookToPullRequest: number; evidence: number }> {
  const model = await startInstantModel(() => "sed -i 's/value + 2/value * 2/' double.js");
  const rig = await startRig({ OPENAI_BASE_URL: model.baseUrl });
  try {
    const project = path.join(rig.folder, 'project');
    makeSlowProject(project);
    const bareMs = await timeMs(() =>
      promisify(execFile)(process.execPath, ['--test'], { cwd: project }).catch(() => null),
    );
    rig.startWorker();
    rig.github.app.webhookUrl = await rig.listen(SERVE);
    const repo = rig.github.createRepository('owner/repo', { importFrom: project });
    await repo.push({ files: { '.github/workflows/ci.yml': WORKFLOW } });
    await until(rig.isIdle, PATIENCE_MS);
    const totalMs = await timeMs(async () => {
      await repo.runWorkflow({ jobs: [{ name: 'test', log: LOG }] });
      if (!(await until(() => repo.pullRequests.length > 0, PATIENCE_MS)))
        throw new Error('No pull request was opened');
    });
    const store = createFolderStore(path.join(rig.folder, 'runs'));
    const events = (await store.read((await store.list())[0] ?? '')) ?? [];
    const began = eventsOf(events, 'stage.started').find(({ stage }) => stage === 'evidence');
    const evidenceMs =
      Date.parse(lastEvent(events, 'reproduction.finished')?.time ?? '') - Date.parse(began?.time ?? '');
    return { webhookToPullRequest: totalMs / (2 * bareMs), evidence: evidenceMs / (2 * bareMs) };
  } finally {
    model.stop();
    await rig.stop();
  }
}
