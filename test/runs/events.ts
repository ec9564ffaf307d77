import { TRACE_VERSION } from '../../src/domain/events.ts';
import { NO_USAGE } from '../../src/domain/usage.ts';

export const TASK = {
  repository: 'acme/widgets',
  commit: 'a'.repeat(40),
  trusted: true,
  requested: true,
  check: { kind: 'command', command: 'npm test' },
};
export const STARTED = { type: 'run.started', version: TRACE_VERSION, task: TASK, model: null };
export const FINISHED = {
  type: 'run.finished',
  result: {
    runId: '',
    outcome: 'not_fixed',
    verdict: null,
    patch: '',
    tree: null,
    title: '',
    summary: '',
    report: '',
    usage: NO_USAGE,
  },
};
