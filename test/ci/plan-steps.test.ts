import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EMPTY_STEP_STATE, parseVariables, recordStep, resolveStep } from '../../worker/replay/workflow/step-state.ts';
import { plannerOf, planOf, runsOf } from './workflows.ts';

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
- { id: filter, uses: example/changes@v1 }
- { run: one, if: steps.filter.outputs.code == 'true' }
- { run: two, if: "!steps.filter.outputs.code" }
- { run: three, if: steps.filter.outputs.code && github.event_name == 'push' }
- { run: four, if: failure() }
- { run: exit 1, if: steps.filter.outputs.bad }`);
  expect(runsOf(plan)).toEqual(['one', 'two']);
  expect(plan.skipped.map(({ step }) => step)).toEqual(['example/changes@v1', 'three', 'four', 'exit 1']);
});

test('outputs of a composite action and written variables are filled in at run time', async () => {
  const action = `
inputs: { tool: { default: probe } }
outputs: { found: { value: '<[ steps.look.outputs.found ]>' } }
runs:
  using: composite
  steps:
    - id: look
      shell: bash
      run: echo "found=$(<[ inputs.tool ]>)" >> $GITHUB_OUTPUT; echo "MODE=$(mode)" >> $GITHUB_ENV`;
  const plan = await planOf(
    `
- { id: setup, uses: ./.github/actions/look }
- run: make test <[ steps.setup.outputs.found ]> <[ env.MODE ]>
  if: steps.setup.outputs.found != 'nothing'
  env: { OWN: 'with <[ steps.setup.outputs.found ]>' }`,
    { '.github/actions/look/action.yml': action },
  );
  const [look, check] = plan.steps;
  expect(look.run).toContain('$(probe)');
  const state = recordStep(EMPTY_STEP_STATE, look, {
    output: 'found=gcc\n',
    env: 'MODE=fast\nOWN=lost\n',
    path: '/a\n/b\n',
  });
  expect(resolveStep(check, JSON.parse(JSON.stringify(state)), '/bin')).toMatchObject({
    run: 'make test gcc fast',
    env: { OWN: 'with gcc', MODE: 'fast', PATH: '/b:/a:/bin' },
  });
  expect(resolveStep(check, recordStep(EMPTY_STEP_STATE, look, { output: 'found=nothing' }))).toBeNull();
});

test('a composite action that calls itself is refused', async () => {
  const files = { 'loop/action.yml': 'runs: { using: composite, steps: [uses: ./loop] }' };
  await expect(planOf('\n- uses: ./loop', files)).rejects.toThrow(/without end/);
});

test('actions give toolchains and commands', async () => {
  const plan = await planOf(
    `
- { uses: actions/setup-python@v5, with: { python-version: 3.10 } }
- { uses: actions/setup-node@v4, with: { node-version-file: .nvmrc } }
- { uses: actions/setup-go@v5, with: { go-version-file: go.mod } }
- { uses: dtolnay/rust-toolchain@1.80.0 }
- { uses: actions-rs/cargo@v1, with: { command: test, args: --all } }
- { uses: nick-fields/retry@v3, with: { command: npm test } }`,
    { '.nvmrc': 'v20.11.0\r\n', 'go.mod': 'module example\n\ngo 1.22\n' },
  );
  expect(plan.toolchains).toEqual({ python: '3.10', node: '20.11.0', go: '1.22', rust: '1.80.0' });
  expect(runsOf(plan)).toEqual(['cargo test --all', 'npm test']);
});

test('what publishes is left out, even within a script', async () => {
  const plan = await planOf(
    `
- run: |
    npm test
    if [ -n "$TAG" ]; then
      npm publish \\
        --access public
    fi
- run: npm run ship
- { name: Deploy, run: ./go.sh }`,
    { 'package.json': '{ "scripts": { "ship": "tsc && git push" } }' },
  );
  expect(runsOf(plan)).toEqual(['npm test\nif [ -n "$TAG" ]; then\n  true\nfi']);
  expect(plan.skipped).toHaveLength(3);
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
