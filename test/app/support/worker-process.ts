import { createLog } from '../../../src/server/log.ts';
import { startWorkers } from '../../../worker/jobs/workers.ts';
import { workerContext } from './context.ts';
import { fakeRepair, fakeVerify } from './fake-pipeline.ts';

// A worker that a test can kill. It starts when it is sent its settings.
process.once('message', (env) => {
  const repair = fakeRepair(({ task }) => {
    process.send('repaired');
    return task.rerun ? { files: { 'sum.test.js': 'test\n' } } : {};
  });
  startWorkers(workerContext({ env, pipeline: { repair, verifyPatch: fakeVerify() }, log: createLog('silent') }));
});
process.once('disconnect', () => process.exit());
