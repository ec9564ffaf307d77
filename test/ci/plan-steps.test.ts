import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCiLog } from '../../worker/replay/workflow/ci-log.ts';
import { parseCommands, parseVariables } from '../../worker/replay/workflow/step-state.ts';
import { mirrorsOf, plannerOf, planOf, runsOf } from './workflows.ts';

test('variables, folders, shells, services and the container come from every level', async () => {
  const planner = await plannerOf(`
env: { A: workflow, B: workflow, C: workflow, TOKEN: '<[ secrets.TOKEN ]>' }
defaults: { run: { shell: bash } }
jobs:
  test:
    container: node:22-bookworm
    services:
      cache: { image: 'redis:7', ports: ['6380:6379'] }
    env: { B: job, C: job }
    defaults: { run: { working-directory: ./app } }
    steps:
      - run: echo "D=$B-written" >> "$GITHUB_ENV"
      - run: npm test -- <[ env.D ]> <[ job.services.cache.ports[6379] ]>
        env: { C: step }
`);
  const plan = await planner('test');
  expect(plan.steps[1]).toMatchObject({
    run: 'npm test -- job-written 6380',
    cwd: 'app',
    shell: expect.stringContaining('pipefail'),
    env: {
      A: 'workflow',
      B: 'job',
      C: 'step',
      D: 'job-written',
      TOKEN: '',
      CI: 'true',
      GITHUB_WORKSPACE: '/workspace',
    },
  });
  expect(plan).toMatchObject({ toolchains: { node: '22' }, services: [{ image: 'redis:7', ports: [6380] }] });
  expect(plan.differences.join()).toMatch(/secrets.*container node:22/);
});

test('an unknown condition is not false, but a known part can decide it', async () => {
  const plan = await planOf(`
- { run: one, if: vars.CODE == 'true' }
- { run: two, if: "!vars.CODE" }
- { run: three, if: vars.CODE && github.event_name == 'push' }
- { run: four, if: failure() }`);
  expect(runsOf(plan)).toEqual(['one', 'two']);
  expect(plan.skipped.map(({ step }) => step)).toEqual(['three', 'four']);
});

test('a composite action that calls itself is refused', async () => {
  const files = { 'loop/action.yml': 'runs: { using: composite, steps: [uses: ./loop] }' };
  await expect(planOf('\n- uses: ./loop', files)).rejects.toThrow(/without end/);
});

test('set-up actions give toolchains as the workflow spells them', async () => {
  const plan = await planOf(
    `
- { uses: actions/setup-python@v5, with: { python-version: 3.10 } }
- { uses: actions/setup-node@v4, with: { node-version-file: .nvmrc } }
- { uses: actions/setup-go@v5, with: { go-version-file: go.mod } }
- { uses: dtolnay/rust-toolchain@1.80.0 }`,
    { '.nvmrc': 'v20.11.0\r\n', 'go.mod': 'module example\n\ngo 1.22\n' },
  );
  expect(plan.toolchains).toEqual({ python: '3.10', node: '20.11.0', go: '1.22', rust: '1.80.0' });
});

test('no step is dropped, or allowed to fail, for its words', async () => {
  const runs = ['sudo apt-get install -y libfoo', 'docker ps', 'cargo test upload', 'npm publish'];
  const plan = await planOf(runs.map((run) => `\n- { name: Push notification tests, run: ${run} }`).join(''));
  expect(runsOf(plan)).toEqual(runs);
  expect(plan.steps.filter((step) => step.continueOnError || step.dispensable)).toEqual([]);
});

test("other repositories' workflows and actions are planned from their own files, or named", async () => {
  const repositories = mirrorsOf({
    'acme/flows': {
      '.github/workflows/t.yml': `
on: { workflow_call: { inputs: { target: { type: string } } } }
jobs:
  unit:
    steps:
      - { uses: Acme/Tools/make@v1, with: { target: '<[ inputs.target ]>' } }
      - uses: acme/tools/boxed@v1
      - uses: acme/absent@v1`,
    },
    'acme/tools': {
      'make/action.yml': 'runs: { using: composite, steps: [{ run: "make <[ inputs.target ]>", shell: bash }] }',
      'boxed/action.yml': 'runs: { using: docker, image: Dockerfile }',
    },
  });
  const workflow = 'jobs: { ci: { uses: acme/flows/.github/workflows/t.yml@v1, with: { target: check } } }';
  const plan = await (await plannerOf(workflow, {}, { repositories }))('ci / unit');
  expect(runsOf(plan)).toEqual(['make check']);
  expect(plan.skipped).toEqual([
    { step: 'acme/tools/boxed@v1', reason: expect.stringContaining('Docker') },
    { step: 'acme/absent@v1', reason: expect.stringContaining('could not be fetched') },
  ]);
});

test("CI's log replaces guesses, and its failed step is the check", async () => {
  const lines = `Current runner version: '2.320.0'
##[group]Run actions/setup-node@v4
with:
  node-version: 22.x
##[endgroup]
Found in cache @ /opt/hostedtoolcache/node/22.3.0/x64
##[group]Run npm ci --workspace web
\x1b[36;1mnpm ci --workspace web\x1b[0m
shell: /usr/bin/bash -e {0}
env:
  MODE: strict
  KEY: ***
##[endgroup]
##[error]Process completed with exit code 1.`;
  const log = await readCiLog(lines.split('\n').map((line) => `2025-01-02T03:04:05.0000000Z ${line}`));
  const plan = await planOf(
    `
- { uses: actions/setup-node@v4, with: { node-version: '<[ vars.NODE ]>' } }
- { run: ./warm-up, if: vars.WARM }
- { run: 'npm ci --workspace <[ vars.PART ]>', env: { MODE: '<[ vars.MODE ]>', KEY: '<[ vars.KEY ]>' } }
- run: npm test --workspace <[ vars.PART ]>`,
    {},
    { log },
  );
  expect(plan.steps).toMatchObject([
    { phase: 'install', action: { inputs: { 'node-version': '22.x' }, versions: { node: '22.3.0' } } },
    { phase: 'check', run: 'npm ci --workspace web', failedInCi: true, env: { MODE: 'strict', KEY: '' } },
    { run: 'npm test --workspace web' },
  ]);
  expect(plan.differences).toEqual([expect.stringContaining('vars.KEY')]);
});

test("the real run gives the contexts, and the API's failed step is the check", async () => {
  const payload = { pull_request: { title: 'Tidy ${{ ( }}' } };
  const failedStep = { name: 'Run ./scripts/setup', number: 2 };
  const ciRun = { id: 77, ref: 'refs/pull/9/merge', baseRef: 'stable', headRef: 'topic', payload, failedStep };
  const steps = '\n- run: ./scripts/setup\n- run: test <[ github.event.number ]> <[ github.event.pull_request.title ]>';
  const plan = await planOf(steps, {}, { trigger: { ciRun, repository: 'acme/app' } });
  expect(plan.steps).toMatchObject([{ phase: 'check', failedInCi: true }, { run: 'test 9 Tidy ${{ ( }}' }]);
  expect(plan.steps[0].env).toMatchObject({
    GITHUB_REPOSITORY: 'acme/app',
    GITHUB_REF_NAME: '9/merge',
    GITHUB_BASE_REF: 'stable',
    GITHUB_HEAD_REF: 'topic',
    GITHUB_RUN_ID: '77',
  });
});

test('workflow commands give outputs, unless they have been stopped or are not allowed', () => {
  const printed = '::set-output name=a::1%0A2\n::add-path::/x\n::stop-commands::t\n::set-output name=b::no\n::t::';
  expect(parseCommands(printed, {})).toEqual({ env: {}, path: [], outputs: { a: '1\n2' } });
  expect(parseCommands(printed, { ACTIONS_ALLOW_UNSECURE_COMMANDS: 'true' }).path).toEqual(['/x']);
});

test('variables survive the file format', () => {
  const name = fc.stringMatching(/^[A-Z]{1,8}$/);
  const lines = fc.array(fc.constantFrom('', 'a=b', 'X<<Y', ' text '), { minLength: 1 });
  const property = fc.property(fc.dictionary(name, lines), (variables) => {
    const entries = Object.entries(variables).map(([key, value]) => [key, value.join('\n')]);
    const file = entries.map(([key, value]) =>
      value.includes('\n') ? `${key}<<END\n${value}\nEND` : `${key}=${value}`,
    );
    expect(parseVariables(file.join('\n'))).toEqual(Object.fromEntries(entries));
  });
  fc.assert(property, { seed: 1 });
});

test('a command can choose the toolchain', async () => {
  const plan = await planOf('\n- run: rustup update 1.75 && rustup default 1.75\n- run: cargo test');
  expect(plan.toolchains).toEqual({ rust: '1.75' });
});
