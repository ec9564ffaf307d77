import { lastEvent } from '../../../src/domain/events.ts';
import { NO_USAGE } from '../../../src/domain/usage.ts';

export const FIX = { 'sum.js': 'export const sum = (a, b) => a + b;\n' };

/**
 * Stands in for the sandbox and the model, with real git and a real trace. `script(input, services)` answers with the
 * `files` to write, or a `patch`, and any fields of the result to replace.
 */
export function fakeRepair(script = () => ({})) {
  return async (input, services) => {
    const { task, repository, trace } = input;
    if (!lastEvent(trace.events, 'run.started')) {
      await trace.append({ type: 'run.started', version: 1, task, model: 'fake', limits: services.limits });
    }
    await trace.append({ type: 'stage.started', stage: 'reproduce' });
    const { files = FIX, patch: given, dollars = 0.25, ...fields } = (await script(input, services)) ?? {};
    const start = (await repository.applyPatch(task.commit, given ?? task.rerun?.patch ?? '')).tree;
    const tree = given ? start : await repository.withFiles(start, files);
    const fixed = (fields.outcome ?? 'fixed') === 'fixed';
    const result = {
      runId: trace.runId,
      outcome: 'fixed',
      verdict: fixed ? 'verified' : null,
      patch: fixed || files !== FIX ? await repository.diff(task.commit, tree) : '',
      tree: fixed ? tree : null,
      title: 'Add instead of subtracting',
      summary: 'The summary.',
      report: `The report of ${trace.runId}.`,
      usage: { ...NO_USAGE, modelCalls: 2, dollars },
      ...fields,
    };
    await trace.append({ type: 'run.finished', result });
    return result;
  };
}

export function fakeVerify(verdictOf = () => 'verified') {
  return async (input) => {
    const { task, repository, patch } = input;
    const { tree = null } = await repository.applyPatch(task.commit, patch);
    const verdict = verdictOf(input);
    return {
      verdict,
      reasons: [`The proof says ${verdict}.`],
      baseCommit: task.commit,
      tree,
      runs: [],
      tests: [],
      notChecked: [],
    };
  };
}

/** Rejects as the pipeline does when its signal is aborted. */
export function untilAborted({ signal }) {
  return new Promise((_, reject) => {
    if (signal.aborted) reject(signal.reason);
    signal.addEventListener('abort', () => reject(signal.reason));
  });
}
