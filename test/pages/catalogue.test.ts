import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Catalogue } from '../../src/pages/catalogue.ts';
import { oldestFirst, pullsOf } from '../../src/runs/pulls.ts';

function run(id, fields) {
  const time = new Date(id * 1000).toISOString();
  return {
    runId: `r${id}`,
    time,
    repository: 'a/b',
    numbers: [],
    title: '',
    reason: '',
    state: 'failed',
    dollars: 1,
    ...fields,
  };
}

test('after any changes, it finds what a plain filter finds', () => {
  const fields = fc.record({
    repository: fc.constantFrom('a/b', 'a/c'),
    numbers: fc.uniqueArray(fc.nat(2), { maxLength: 2 }),
    title: fc.constantFrom('Kettle', 'Pot'),
    state: fc.constantFrom('failed', 'queued'),
  });
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(6), fields), { minLength: 1 }), fields, (puts, wanted) => {
      const catalogue = new Catalogue();
      for (const [id, given] of puts) catalogue.put(run(id, given));
      const repository = catalogue.named(wanted.repository);
      const expected = [...catalogue.summaries.values()]
        .filter((one) => one.title === wanted.title && wanted.numbers.every((number) => one.numbers.includes(number)))
        .filter((one) => !repository || one.repository === wanted.repository);
      const search = [wanted.title.toUpperCase(), ...wanted.numbers.map((number) => `#${number}`)].join(' ');
      expect(catalogue.find({ repository, search }, 99)).toEqual(expected.sort(oldestFirst).reverse());
    }),
    { seed: 17 },
  );
});

test('a renamed repository keeps its runs, and one that takes its name gets none of them', () => {
  const catalogue = new Catalogue();
  catalogue.put(run(1));
  catalogue.put(run(2, { repositoryId: 7 }));
  catalogue.put(run(3, { repositoryId: 7, repository: 'a/renamed' }));
  catalogue.put(run(4, { repositoryId: 8 }));
  expect(['A/Renamed', 'a/b'].map((name) => catalogue.named(name).totals.spent.dollars)).toEqual([3, 1]);
});

test('a failed try counts for the next pull request of its case, and for none that had ended', () => {
  const pull = (number, endedAt) => ({ deed: 'opened', number, url: '', fate: endedAt ? 'closed' : 'open', endedAt });
  const runs = [
    run(1),
    run(2, { pull: pull(5, run(3).time) }),
    run(4),
    run(5, { pull: pull(6) }),
    run(6, { state: 'skipped' }),
  ];
  const pulls = pullsOf([...runs.map((one) => ({ ...one, caseId: 'issue-1' })), run(7, { caseId: 'issue-2' })]);
  expect(pulls.map((one) => one.runs.map(({ runId }) => runId))).toEqual([
    ['r4', 'r5'],
    ['r1', 'r2'],
  ]);
});
