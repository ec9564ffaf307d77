import { configSchema, DEFAULT_LIMITS } from '../../src/domain/config.ts';
import { eventsOf } from '../../src/domain/events.ts';
import { createFolderStore } from '../../src/runs/folder-store.ts';
import { newRunId } from '../../src/runs/run-id.ts';
import { openTrace } from '../../src/runs/trace.ts';
import { repair } from '../../worker/pipeline/repair.ts';
import { repositoryOf } from './environment.ts';
import { makeProject, temporaryFolder } from './folders.ts';
import { call } from './model.ts';
import { testDriver } from './sandbox.ts';

function testFile(...cases) {
  const methods = cases.map(([name, check]) => `    def test_${name}(self):\n        ${check}\n`);
  return `import unittest\nfrom stats import mean\n\n\nclass MeanTest(unittest.TestCase):\n${methods.join('\n')}`;
}

const WHOLE = ['whole', 'self.assertEqual(mean([2, 4]), 3)'];
const FRACTION = ['fraction', 'self.assertEqual(mean([1, 2]), 1.5)'];

/** A project whose `mean` rounds down. Its tests show that only when it is `red`. */
export function meanProject({ red = true, files = {} } = {}) {
  return makeProject({
    'stats.py': 'def mean(values):\n    return sum(values) // len(values)\n',
    'test_stats.py': red ? testFile(WHOLE, FRACTION) : testFile(WHOLE),
    ...files,
  });
}

export const COMMAND = 'python3 -m unittest';
export const FIX = call('edit', { path: 'stats.py', old: ' // ', new: ' / ' });
export const WRONG_FIX = call('edit', { path: 'stats.py', old: 'sum(values)', new: 'max(values)' });
export const ADD_TEST = call('edit', {
  path: 'test_stats.py',
  old: `${WHOLE[1]}\n`,
  new: testFile(WHOLE, FRACTION).split(`def test_whole(self):\n        `)[1],
});
export const SUBMIT = call('submit');

/** A worker's services around one project. `run` repairs it; the same `runId` again resumes. */
export async function repairBench(project, { command = COMMAND } = {}) {
  const store = createFolderStore(temporaryFolder());
  const shared = { driver: await testDriver(), store, cacheFolder: temporaryFolder() };
  const repository = await repositoryOf(project);

  async function run(
    model,
    { task, agent, config, limits, research = model, runId = newRunId(), onEvent, ...request } = {},
  ) {
    const trace = await openTrace(store, runId, onEvent);
    const result = await repair(
      {
        task: {
          repository: 'example/stats',
          commit: project.commit,
          trusted: true,
          requested: false,
          check: { kind: 'command', command },
          ...task,
        },
        config: configSchema.parse({ agent: { challenger: false, evidence: false, ...agent }, ...config }),
        repository,
        trace,
        ...request,
      },
      { ...shared, models: model && { main: model, research }, limits: { ...DEFAULT_LIMITS, attempts: 1, ...limits } },
    );
    const outputs = eventsOf(trace.events, 'tool.returned').map((event) => event.output);
    return { ...result, events: trace.events, outputs };
  }

  return { run, store, repository };
}
