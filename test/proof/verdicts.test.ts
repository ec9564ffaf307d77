import fc from 'fast-check';
import { expect, test } from 'vitest';
import { proofSchema } from '../../src/domain/proof.ts';
import { logEntry } from '../../worker/proof/executor.ts';
import { groundsOf } from '../../worker/proof/grounds.ts';
import { conclude, showOnJob } from '../../worker/proof/prove.ts';
import { renderProof } from '../../worker/report/proof.ts';

// The runs here are made up, so that hundreds of histories can be tried: what is under test is what is said of them.

const TESTS = ['one', 'two', 'three'];
const STEPS = ['lint', 'test', 'audit'].map((run) => ({ phase: 'check', run, cwd: '.', env: {} }));
const repository = {
  readFile: async () => null,
  listFiles: async () => [],
  git: async () => Buffer.from(''),
  changes: async () => [],
};
const patch = { repository, base: 'base', tree: 'patched', edits: [] };

/** How a test or a command fares on one tree, run after run. */
const fate = fc.oneof(
  { arbitrary: fc.constant([true]), weight: 8 },
  { arbitrary: fc.constant([false]), weight: 2 },
  { arbitrary: fc.array(fc.boolean(), { minLength: 2, maxLength: 6 }), weight: 1 },
);
const tree = fc.record(Object.fromEntries([...TESTS, 'lint', 'audit'].map((name) => [name, fate])));
const world = fc.record({ base: tree, patched: tree, good: fc.option(tree) });

function executorIn(trees) {
  const turns = new Map();
  function passes(side, name) {
    const turn = turns.get(side + name) ?? 0;
    turns.set(side + name, turn + 1);
    return trees[side][name][turn % trees[side][name].length];
  }
  function runOn(side, steps, only = []) {
    const run = { timedOut: false, durationMs: 1, runners: [], tests: [], network: { reached: [], refused: [] } };
    for (const { run: command } of only.length > 0 ? [{ run: 'test' }] : steps) {
      const names = only.length > 0 ? only.map(({ name }) => name) : TESTS;
      const results = (command === 'test' ? names : []).map((name) => ({
        id: name,
        name,
        status: passes(side, name) ? 'passed' : 'failed',
      }));
      const ok = command === 'test' ? results.every(({ status }) => status === 'passed') : passes(side, command);
      Object.assign(run, { command, exitCode: Number(!ok), output: ok ? '' : `error in ${command}` });
      if (results.length > 0) Object.assign(run, { runners: ['made up'], tests: results });
      if (!ok) break;
    }
    return run;
  }
  const executor = {
    log: [],
    checkSteps: STEPS,
    record: (purpose, run) => executor.log.push(logEntry(purpose, run)),
    job: (request) => executor.check({ ...request, steps: STEPS }),
    async check(request) {
      const run = runOn(request.tree, request.steps ?? executor.checkSteps, request.only);
      executor.log.push(logEntry(request, run, request.only));
      return run;
    },
  };
  return { executor, control: trees.good ? { commit: 'good', run: async () => runOn('good', STEPS) } : undefined };
}

function quotedIn(sentence) {
  return [...sentence.matchAll(/"(\w+)"/g)].map(([, name]) => name);
}

test('every sentence of a verdict is borne out by the recorded runs', async () => {
  const seen = new Set();
  const property = fc.asyncProperty(world, async (trees) => {
    const { executor, control } = executorIn(trees);
    const proof = proofSchema.parse(conclude(patch, await showOnJob(patch, executor, { control })));
    const { verdict, reasons, notChecked, runs } = proof;
    const failed = (name, keep) =>
      runs.some((run) => keep(run) && run.outcome === 'failed' && (run.failedTests ?? [run.command]).includes(name));
    const atControl = ({ phase }) => phase === 'control';
    const atBase = (run) => run.side === 'base' && !atControl(run);
    const withPatch = ({ side }) => side === 'patched';
    const jobPassed = runs.some(({ phase, exitCode }) => ['after', 'after, again'].includes(phase) && exitCode === 0);
    const repeats = runs.filter(({ phase }) => phase === 'repeat');
    const claims = [
      [/failed without the patch/, (name) => failed(name, atBase)],
      [/where CI passed the job/, (name) => failed(name, atControl) && failed(name, withPatch)],
      [
        /breaks what passed before|failure remains|still fails|unreliable|failed in two runs/,
        (name) => failed(name, withPatch) || name === 'test',
      ],
      [/fails without the patch too|Flaky at the base/, (name) => failed(name, atBase)],
    ];
    for (const sentence of [...reasons, ...notChecked]) {
      for (const [claim, holds] of claims.filter(([pattern]) => pattern.test(sentence))) {
        seen.add(claim.source);
        expect(
          quotedIn(sentence).filter((name) => !holds(name)),
          sentence,
        ).toEqual([]);
      }
      if (/whole job passes/.test(sentence)) expect(jobPassed, sentence).toBe(true);
      const [, passes, total] = /in (\d+) of (\d+) repeats?\. The/.exec(sentence) ?? [];
      if (total)
        expect([+passes, +total]).toEqual([
          repeats.filter(({ outcome }) => outcome === 'passed').length,
          repeats.length,
        ]);
    }
    seen.add(verdict === 'verified' && !jobPassed ? 'excused' : verdict);
    if (verdict !== 'verified') return;
    // Whatever always fails with the patch was seen to fail where CI had passed it.
    const broken = Object.keys(trees.patched).filter((name) => !trees.patched[name].includes(true));
    expect(broken.filter((name) => !failed(name, atControl))).toEqual([]);
    expect(jobPassed || notChecked.some((sentence) => sentence.includes('where CI passed the job'))).toBe(true);
    expect(quotedIn(reasons[0])).not.toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
  expect([...seen]).toEqual(expect.arrayContaining(['verified', 'excused', 'review', 'refused']));
  expect(seen.size).toBe(8);
});

test("a released version's proof is read, and told in a reviewer's words with its log folded and cut", () => {
  const run = (phase, exitCode, output = '') => ({ phase, command: 'npm test', exitCode, durationMs: 90, output });
  const noise = 'ok 1 - adds\n'.repeat(200);
  const report = renderProof(
    proofSchema.parse({
      ...{ verdict: 'verified', reasons: ['It passed.'], baseCommit: 'abc', tree: 'def', tests: [], notChecked: [] },
      runs: [
        run('before', 1, `${noise}not ok 2 - halves\n`),
        run('after', 0, noise),
        run('in disguise', 0),
        run('canary', 1),
      ],
    }),
  );
  expect(report).toMatch(/^\*\*Verified\.\*\* It passed\.\n.*<details><summary>Verification log: 4 runs/s);
  expect(report).toContain('Failed, as it should: the test can still fail');
  expect(report).toContain('not ok 2 - halves');
  expect(report).not.toMatch(/canary|disguise/);
  expect(report.length).toBeLessThan(2500);
});

test('a command that still fails, in excused tests, is not said to pass', () => {
  const runs = ['before', 'after'].map((phase) => ({ phase, command: 'make', exitCode: 1, outcome: 'failed' }));
  expect(groundsOf({ runs, tests: [] })).toMatch(/^"make" failed without the patch and got past that failure with it/);
  runs[1].command = 'upload';
  expect(groundsOf({ runs, tests: [] })).toMatch(/^"make" failed without the patch and passed with it/);
});

test('a script of several lines is called by the name of its step', () => {
  const steps = [{ name: 'Lint', outcome: 'failure' }];
  const run = { command: 'cd api\nflake8\n', exitCode: 1, output: '', runners: [], tests: [], steps };
  expect(groundsOf({ runs: [logEntry({ phase: 'before' }, run)], tests: [] })).toMatch(/^"Lint" failed without/);
});
