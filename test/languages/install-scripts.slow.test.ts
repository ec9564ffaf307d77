import { expect, test } from 'vitest';
import { JOB, workflowOf } from '../reproduce/support.ts';
import { environmentOf } from '../support/environment.ts';
import { allowPackageInstalls } from '../support/loopback-only.ts';

allowPackageInstalls();

async function runOf(steps, task) {
  const environment = await environmentOf(workflowOf(...steps), { task: { check: JOB, ...task } });
  return environment.runJob(environment.commit, { timeoutMs: 400_000 });
}

test.each([
  ['uv', 'curl -LsSf https://astral.sh/uv/0.8.18/install.sh | env UV_INSTALL_DIR=/opt/own sh', 'uvx -V', /0\.8\.18/],
  [
    'Poetry',
    'curl -sSL https://install.python-poetry.org | POETRY_HOME=/opt/poetry python3 - --version 2.1.3 -y',
    '/opt/poetry/bin/poetry --version',
    /2\.1\.3/,
  ],
  [
    'rustup',
    "curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal --default-toolchain=1.75",
    '. ~/.cargo/env; ~/.cargo/bin/rustc --version',
    /^rustc 1\.75/,
  ],
  ['Bun', 'curl -fsSL https://bun.sh/install | bash -s bun-v1.2.5', 'bun --version', /^1\.2\.5/],
  ['Deno', 'wget -qO- https://deno.land/install.sh | sh -s -- -y', 'deno --version', /^deno \d/],
])("a job installs %s by its makers' one-liner", async (_name, install, use, expected) => {
  const run = await runOf([{ name: 'Install it', run: install }, `${use} && test -z ''`]);
  expect(run).toMatchObject({ exitCode: 0, output: expect.stringMatching(expected) });
  expect(run.steps[0]).toMatchObject({ phase: 'install', refused: [] });
});

test("rustup's script keeps the default that the job has chosen, and its file sets up PATH", async () => {
  const install = 'curl -sSf https://sh.rustup.rs | CARGO_HOME=/opt/cargo sh -s -- -y -c clippy rustfmt';
  const run = await runOf(['rustup default 1.75', install, '. /opt/cargo/env; command -v rustc; rustc --version']);
  expect(run.output).toMatch(/^\/opt\/cargo\/bin\/rustc\nrustc 1\.75/);
});

test('an install script gives the release of the day asked for', async () => {
  const steps = ['curl -LsSf https://astral.sh/uv/install.sh | sh', 'uv --version'];
  expect((await runOf(steps, { asOf: '2025-07-01' })).output).toMatch(/^uv 0\.7\./);
});

test("the rest of an installer's host is refused by name", async () => {
  const { failedStep } = await runOf(['curl -sS --fail-with-body https://astral.sh/blog']);
  expect(failedStep).toMatchObject({ refused: ['astral.sh:443'], output: expect.stringContaining('only an install') });
});
