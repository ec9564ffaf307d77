import path from 'node:path';
import { expect, test } from 'vitest';
import { isRight, readLabelledRun } from '../../bench/attribution/who-and-when.ts';
import { readCases } from '../../bench/repair/cases.ts';
import { predictions, rowOnce, summarise } from '../../bench/repair/results.ts';
import { runCase } from '../../bench/repair/run-case.ts';
import { configSchema, DEFAULT_LIMITS } from '../../src/domain/config.ts';
import { commitFiles, git, patchOf, temporaryFolder, writeFiles } from '../support/folders.ts';
import { allowPackageInstalls } from '../support/loopback-only.ts';
import { call, scriptedModel } from '../support/model.ts';
import { ADD_TEST, COMMAND, FIX, meanProject, SUBMIT } from '../support/repair.ts';
import { testDriver } from '../support/sandbox.ts';

allowPackageInstalls();

const { folder, commit } = meanProject({ red: false });
const UPSTREAM_TEST = `import unittest, stats
class Upstream(unittest.TestCase):
    def test_quarter(self):
        self.assertEqual(stats.mean([0, 0, 0, 1]), 0.25)

    def test_fifth(self):
        """Fifths are kept."""
        self.assertEqual(stats.mean([0, 0, 0, 0, 1]), 0.2)
`;
const fix = commitFiles(
  folder,
  { 'stats.py': 'def mean(v):\n    return sum(v) / len(v)\n', 'test_up.py': UPSTREAM_TEST },
  'The answer',
);
git(folder, 'tag', 'v2');

const FAILS_ANYWHERE = patchOf(folder, {
  'test_far.py': 'import unittest\nclass Far(unittest.TestCase):\n    def test_elsewhere(self):\n        self.fail()\n',
});

const WORKFLOW = '.github/workflows/ci.yml';
git(folder, 'checkout', '-q', commit);
const redCommit = commitFiles(folder, {
  'test_up.py': UPSTREAM_TEST,
  [WORKFLOW]: `on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v4\n      - run: ${COMMAND}\n`,
});

const shared = { repo: `example/${path.basename(folder)}`, base_commit: commit, command: COMMAND };
const cases = temporaryFolder();
writeFiles(cases, {
  'own.jsonl': JSON.stringify({
    ...shared,
    id: 'own',
    fix_commit: fix,
    test_files: ['test_up.py'],
    fail_to_pass: ['test_quarter'],
    report: 'mean floors',
  }),
  'red.jsonl': JSON.stringify({ id: 'red', repo: shared.repo, commit: redCommit, workflow: WORKFLOW, job: 'test' }),
  'swe.json': JSON.stringify([
    {
      ...shared,
      instance_id: 'swe',
      problem_statement: 'mean floors',
      test_patch: git(folder, 'diff', commit, fix, '--', 'test_up.py'),
      FAIL_TO_PASS: '["test_quarter"]',
      PASS_TO_PASS: '["test_whole"]',
    },
  ]),
  'django.jsonl': JSON.stringify({
    ...shared,
    instance_id: 'django',
    command: `${COMMAND} -v`,
    problem_statement: 'mean floors',
    patch: git(folder, 'diff', commit, fix, '--', 'stats.py'),
    test_patch: git(folder, 'diff', commit, fix, '--', 'test_up.py') + FAILS_ANYWHERE,
    FAIL_TO_PASS: ['Fifths are kept.'],
    PASS_TO_PASS: ['test_whole (test_stats.MeanTest.test_whole)', 'test_elsewhere (test_far.Far)'],
  }),
});

const cacheFolder = temporaryFolder();

async function run(file, mode, model, solver = 'agent-fix') {
  const [bug] = await readCases(path.join(cases, file));
  const services = {
    driver: await testDriver(),
    models: { main: model, research: model },
    limits: DEFAULT_LIMITS,
    cacheFolder,
  };
  const config = configSchema.parse({ agent: { evidence: false, challenger: false } });
  const bench = { services, config, mode, solver, reposFolder: path.dirname(folder), outFolder: temporaryFolder() };
  const row = await rowOnce(bench.outFolder, bug.id, () => runCase(bug, bench));
  expect(await rowOnce(bench.outFolder, bug.id, () => expect.unreachable('a finished case ran again'))).toEqual(row);
  return row;
}

test('issue mode hides the fix and its tests, and counts a verified patch that fails them', async () => {
  const toHalves = call('edit', {
    path: 'stats.py',
    old: 'sum(values) // len(values)',
    new: 'sum(values) * 2 // len(values) / 2',
  });
  const model = scriptedModel([
    call('shell', { command: 'git log --all --oneline; git tag; ls' }),
    [toHalves, ADD_TEST, SUBMIT],
  ]);
  const row = await run('own.jsonl', 'issue', model);
  expect(model.requests[1].messages.at(-1).text).toContain('Start');
  expect(JSON.stringify(model.requests)).not.toMatch(/The answer|test_up|v2\\n/);
  expect(summarise([row])).toMatchObject({ solved: 0, verified: 1, wronglyVerified: 1, modelCalls: 2 });
});

test("CI mode shows the failing tests, and the result is a prediction in SWE-bench's format", async () => {
  const model = scriptedModel([[FIX, SUBMIT]]);
  const row = await run('swe.json', 'ci', model);
  expect(model.requests[0].messages[1].text).toContain('test_quarter');
  expect(row.solved).toBe(true);
  expect(JSON.parse(predictions([row], 'm'))).toEqual({
    instance_id: 'swe',
    model_name_or_path: 'm',
    model_patch: row.patch,
  });
});

test("the grader reads Django's names, and does not blame a patch for what the upstream fix fails too", async () => {
  const row = await run('django.jsonl', 'issue', scriptedModel([[FIX, ADD_TEST, SUBMIT]]));
  expect(row).toMatchObject({ solved: true, failing: [] });
});

test('a red run is solved when its whole job passes with the patch', async () => {
  expect(await run('red.jsonl', 'ci', scriptedModel([[FIX, SUBMIT]]))).toMatchObject({
    solved: true,
    verdict: 'verified',
  });
});

/** Installing and starting the peer takes minutes on a busy machine. */
const PEER = { timeout: 600_000 };

test.for([
  ['s://:/:', true],
  ['s://:%:', false],
])('the peer gets the log and the same workspace, and its edit %s is graded alike', PEER, async ([edit, solved]) => {
  const turns = [
    call('bash', { command: `grep -c test_quarter /tmp/ci.log; sed -i '${edit}' stats.py` }),
    call('bash', { command: 'echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT' }),
  ];
  const model = scriptedModel([], { aside: () => turns.shift() });
  const row = await run('red.jsonl', 'ci', model, 'mini-swe-agent');
  expect(model.requests[0].messages[1].text).toContain('FAIL: test_quarter');
  expect(JSON.parse(model.requests[1].messages.at(-1).text)).toEqual({ returncode: 0, output: '2\n' });
  expect(row).toMatchObject({ solved, verdict: null, usage: { modelCalls: 2 } });
});

test('attribution is scored on the exact step and agent', async () => {
  const history = Array.from({ length: 13 }, (_, index) => ({
    content: 'text',
    role: index === 2 ? 'Coder' : 'Planner (thought)',
  }));
  const labelled = { question: 'q', ground_truth: 4, history, mistake_agent: 'Planner', mistake_step: '1' };
  writeFiles(cases, { 'run.json': JSON.stringify(labelled) });
  const run = await readLabelledRun(cases, 'run.json');
  expect([1, 12, null].map((step) => isRight(run, step))).toEqual([true, false, false]);
  expect(isRight({ ...run, mistake: { step: 2, agent: 'Planner' } }, 2)).toBe(false);
});
