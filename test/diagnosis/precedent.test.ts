import { expect, test } from 'vitest';
import { precedentFor } from '../../worker/agent/diagnosis/precedent.ts';

const started = (task) => ({ type: 'run.started', task: { trusted: true, issue: 'The sum subtracts', ...task } });
const past = [
  started({ repository: 'acme/sums', repositoryId: 1 }),
  { type: 'cause.explained', rootCause: { title: 'Add the terms' } },
];
const store = { list: async () => ['past'], read: async () => past };

test.each([
  ['a renamed repository', true, { repository: 'acme/totals', repositoryId: 1 }],
  ['another repository that took the name', false, { repository: 'acme/sums', repositoryId: 2 }],
  ['a run without an id', true, { repository: 'acme/sums' }],
])('%s hears of the earlier fix: %s', async (_, hears, task) => {
  const hint = await precedentFor(store, { runId: 'present', events: [started(task)] });
  expect(hint).toEqual(hears ? expect.stringContaining('Add the terms') : undefined);
});
