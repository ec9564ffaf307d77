import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../worker/replay/workflow/load-config.ts';
import { findMainTestJob } from '../../worker/replay/workflow/main-job.ts';
import { plannerOf, repositoryOf, runsOf, WORKFLOW } from './workflows.ts';

const JOBS = `
on: [push, pull_request]
jobs:
  lint:
    steps: [run: npm run lint]
  test:
    runs-on: <[ matrix.os ]>
    strategy:
      matrix:
        os: [windows-latest, ubuntu-latest]
        python: [3.9, 3.10, 3.14-dev]
        exclude: [{ os: windows-latest, python: 3.9 }]
        include: [{ python: 3.10, extra: cov }, { os: macos-14, python: 3.12 }]
    steps:
      - run: pytest <[ matrix.os ]> <[ matrix.python ]> <[ matrix.extra ]>
  objects:
    strategy:
      matrix:
        db: [{ name: pg, version: 15 }, { name: sqlite, version: 3 }]
    steps:
      - run: use <[ matrix.db.name ]>
  dynamic:
    name: Python <[ matrix.python ]> / <[ matrix.db.name ]>
    strategy:
      matrix: <[ fromJSON(needs.list.outputs.matrix) ]>
    steps:
      - run: use <[ matrix.python ]> <[ matrix.db.name ]>
  axis:
    strategy:
      matrix:
        mode: [fast, slow]
        node: <[ fromJSON(needs.list.outputs.nodes) ]>
    steps:
      - run: use <[ matrix.mode ]> <[ matrix.node ]>
  caller:
    strategy:
      matrix:
        part: [unit, e2e]
    uses: ./.github/workflows/called.yml
    with:
      part: <[ matrix.part ]>
  remote:
    uses: example/shared/.github/workflows/test.yml@v1
`;
const CALLED = `
on:
  workflow_call:
    inputs:
      part: { type: string }
      flags: { type: string, default: --ci }
jobs:
  run:
    name: Run <[ inputs.part ]>
    steps:
      - run: make <[ inputs.part ]> <[ inputs.flags ]>
`;

describe('a job is found by its name', async () => {
  const plan = await plannerOf(JOBS, { '.github/workflows/called.yml': CALLED });

  test.each([
    ['test (ubuntu-latest, 3.10)', 'pytest ubuntu-latest 3.10 cov'],
    ['test (ubuntu-latest, 3.1)', 'pytest ubuntu-latest 3.10 cov'],
    ['test (macos-14, 3.12)', 'pytest macos-14 3.12'],
    ['test (ubuntu-latest, 3.14-...', 'pytest ubuntu-latest 3.14-dev'],
    ['test', 'pytest ubuntu-latest 3.10 cov'],
    ['objects (sqlite, 3)', 'use sqlite'],
    ['Python 3.13 / pg', 'use 3.13 pg'],
    ['axis (slow, 22)', 'use slow 22'],
    ['caller (e2e) / Run e2e', 'make e2e --ci'],
  ])('%s', async (name, run) => {
    expect(runsOf(await plan(name))).toEqual([run]);
  });

  test('another system is stated', async () => {
    expect((await plan('test (windows-latest, 3.10)')).differences.join()).toMatch(/Windows.*tried on Linux/);
  });

  test('an excluded leg is refused, with the names that exist', async () => {
    await expect(plan('test (windows-latest, 3.9)')).rejects.toThrow(/no job named.*\n.*"caller \(unit\) \/ Run unit"/);
  });

  test('a workflow that cannot be fetched is refused', async () => {
    await expect(plan('remote / test')).rejects.toThrow(/could not be fetched/);
  });
});

test('a runaway matrix or recursion is refused, and spares the other jobs', async () => {
  const axes = [...'abcdefghij'].map((key) => `${key}: [1, 2, 3, 4, 5, 6, 7, 8, 9]`);
  const plan = await plannerOf(
    `jobs:\n  big: { strategy: { matrix: { ${axes.join(', ')} } } }\n  ok: { steps: [run: make] }`,
  );
  await expect(plan('big')).rejects.toThrow(/more than 256 combinations/);
  expect(runsOf(await plan('ok'))).toEqual(['make']);
  const loop = await plannerOf(`jobs:\n  loop: { uses: ./${WORKFLOW} }`);
  await expect(loop('loop')).rejects.toThrow(/without end/);
});

test('the main test job is an ordinary Linux leg', async () => {
  const { repository, commit } = await repositoryOf({
    [WORKFLOW]: JOBS,
    '.github/workflows/broken.yml': 'jobs: [',
    '.github/workflows/a-release.yml': 'on: push\njobs:\n  release: { steps: [run: npm test] }',
  });
  expect(await findMainTestJob(repository, commit)).toEqual({
    path: WORKFLOW,
    job: 'test (ubuntu-latest, 3.10)',
    event: 'pull_request',
  });
});

test('a repository that only lints has no main test job, and its .yaml settings are read', async () => {
  const { repository, commit } = await repositoryOf({
    [WORKFLOW]: 'on: push\njobs:\n  ci: { steps: [run: npm run lint] }',
    '.github/agent-fix.yaml': Buffer.from('\uFEFFdryRun: true', 'utf16le'),
  });
  expect(await findMainTestJob(repository, commit)).toBeNull();
  expect((await loadConfig(repository, commit)).dryRun).toBe(true);
});
