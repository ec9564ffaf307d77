import { beforeAll, expect, test } from 'vitest';
import { guestFile } from '../../worker/languages/parts/guest.ts';
import { environmentOf } from '../support/environment.ts';
import { allowPackageInstalls } from '../support/loopback-only.ts';
import { testDriver } from '../support/sandbox.ts';
import { machineOf } from './support.ts';

allowPackageInstalls();

let driver;
beforeAll(async () => {
  driver = await testDriver();
});

test('fetches a preinstalled tool when it is first called, and no other', async () => {
  const fetched = [];
  const { sh } = await machineOf(driver, { onProgress: (line) => fetched.push(line) });
  await sh('command -v node npm go cargo java mvn gradle cmake pipx psql docker python');
  expect(fetched).toEqual([]);
  expect(await sh('node --version; node --version')).toMatch(/^v20\..*\nv20\./);
  expect(fetched).toEqual(['Providing Node.js 20']);
});

test.each([
  ['node', 'lts/hydrogen', 'node --version', /^v18\./],
  ['python', '3.9', 'python -c "import ssl, pkg_resources"; pip --version', /python 3\.9/],
  ['go', '1.22.x', 'go env GOVERSION CC CGO_ENABLED', /^go1\.22\.\d+\ngcc\n1$/],
  ['java', '1.8', '"$JAVA_HOME/bin/javac" -version 2>&1; mvn --version', /^javac 1\.8\..*Maven 3\.9.*version: 1\.8/s],
  ['pnpm', '9', 'pnpm --version', /^9\./],
  ['poetry', '1.8.3', 'poetry --version', /1\.8\.3/],
  ['dotnet', '8.0.x', 'dotnet --version', /^8\.0\./],
  ['yarn', '1', 'yarn --version; pipx --version', /^1\.22\..*\n\d/],
  ['just', 'latest', 'just --version', /^just \d/],
])('provides %s %s', async (name, wanted, script, expected) => {
  const { sh, use, image } = await machineOf(driver);
  await use(name, wanted);
  expect(await sh(script)).toMatch(expected);
  expect(image.differences).toEqual([]);
});

test('states a substitute, and names what does not exist', async () => {
  const { use, image } = await machineOf(driver);
  await use('node', '20.999.0');
  expect(image.differences).toEqual([expect.stringMatching(/^Node\.js 20\.[\d.]+ was used in place of 20\.999\.0/)]);
  await expect(use('no such tool', '1')).rejects.toMatchObject({ name: 'NoSuchToolchain' });
});

test("rustup's commands, a toolchain file and +version choose the compiler", async () => {
  const { sh, use, image } = await machineOf(driver);
  const { version: stable } = await use('rust', 'stable');
  await sh(
    'rustup toolchain install 1.75 --profile minimal -c clippy,rustfmt --no-self-update; cargo init -q --name a --edition 2021',
  );
  expect(await sh('rustc --version; rustc +1.75 --version')).toMatch(new RegExp(`^rustc ${stable}.*\\nrustc 1\\.75`));
  await sh(`printf '[toolchain]\\nchannel = "1.75"\\n' >rust-toolchain.toml`);
  expect(await sh('cargo fmt --check; cargo clippy -q; cargo clippy --version; cargo run -q')).toMatch(
    /0\.1\.75.*Hello/s,
  );
  await sh(
    'rustup override set stable; rustup target add wasm32-unknown-unknown; cargo check --target wasm32-unknown-unknown',
  );
  expect(image.differences).toEqual([]);
  await sh('echo "#![feature(never_type)] fn main() {}" | rustc +nightly - -o /tmp/a');
  expect(image.differences).toEqual([expect.stringContaining('in place of nightly')]);
});

test('uv installs a Python of its own', async () => {
  const { sh, use } = await machineOf(driver);
  await use('uv', 'latest');
  const script =
    'uv python install 3.9; uv venv -q --managed-python; .venv/bin/python -c "import ssl, sys; print(sys.version)"';
  expect(await sh(script, {})).toMatch(/^3\.9\./);
});

test('resolves toolchains and dependencies as of a date', async () => {
  const { sh, use } = await machineOf(driver, { asOf: '2024-03-01' });
  expect((await use('node', 'lts/*')).version).toMatch(/^20\.(9|10|11)\./);
  await use('python', '3.12');
  await use('uv', 'latest');
  await use('pnpm', '10.20.0');
  const semver = (tool) =>
    `cd "$(mktemp -d)"; echo {} >package.json; ${tool} add semver >&2; node -p 'require("semver/package.json").version'`;
  expect(await sh(semver('npm'), {})).toBe('7.6.0');
  expect(await sh(semver('pnpm'), {})).toBe('7.6.0');
  expect(await sh('pip install -q idna; pip freeze', {})).toContain('idna==3.6');
  await sh(
    'pip install -q virtualenv; python -m venv ~/one; virtualenv -q ~/two; virtualenv -q --download ~/three',
    {},
  );
  for (const made of ['~/one', '~/two', '~/three'])
    expect(await sh(`${made}/bin/pip install -q idna; ${made}/bin/pip freeze`, {})).toBe('idna==3.6');
  expect(await sh('echo idna | uv pip compile -q -', {})).toContain('idna==3.6');
});

test('the Cargo of a date builds with the crates of that date, and keeps a lockfile that is there', async () => {
  const { sh } = await machineOf(driver, { asOf: '2024-03-01' });
  await sh(`cargo init -q --name a; echo 'itoa = "1"' >>Cargo.toml`, {});
  expect(await sh('cargo --version; cargo tree -q', {})).toMatch(/^cargo 1\.76.*itoa v1\.0\.10$/s);
  expect(await sh('cargo update -q itoa --precise 1.0.11; cargo tree -q', {})).toMatch(/itoa v1\.0\.11$/);
});

test('so does a `cargo test` whose results are being read', async () => {
  const files = {
    '.gitignore': 'Cargo.lock\ntarget\n',
    'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\n[dependencies]\nitoa = "1"\n',
    'src/lib.rs': '#[test]\nfn dated() { assert!(include_str!("../Cargo.lock").contains("\\"1.0.10\\"")); }\n',
    '.github/workflows/ci.yml':
      'on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: rm -f Cargo.lock; cargo test\n',
  };
  const check = { kind: 'workflow', path: '.github/workflows/ci.yml', job: 'test', event: 'push' };
  const environment = await environmentOf(files, { driver, task: { check, asOf: '2024-03-01T00:00:00Z' } });
  const { tests } = await environment.runJob(environment.commit, { timeoutMs: 200_000 });
  expect(tests).toMatchObject([{ name: 'dated', status: 'passed' }]);
});

test('a command without network gains none by asking for a toolchain', async () => {
  const { run } = await machineOf(driver);
  const { exitCode, output } = await run(`${guestFile('parts', 'ask.sh')} toolchain pnpm 9`);
  expect([exitCode, output]).toEqual([1, expect.stringContaining('Only a set-up step')]);
});

test('uv takes the date for a tool in a locked project', async () => {
  const { sh, use } = await machineOf(driver, { asOf: '2025-06-01T00:00:00Z', files: ['uv.lock'] });
  await use('uv', 'latest');
  expect(await sh('uvx --quiet pyflakes --version', {})).toMatch(/^3\.3\.2 /);
});

test("the system's pip replaces one of the system's own packages", async () => {
  const { sh } = await machineOf(driver);
  await sh('pip install -q packaging==24.2', {});
  expect(await sh('python3 -c "import packaging; print(packaging.__version__)"')).toBe('24.2');
});

test.each([
  ['3.9', /^idna==3\.6$/, []],
  ['3.8', /^idna==3\.\d\d$/, [expect.stringContaining('pip for Python 3.8 takes no date')]],
])("Python %s's pip takes the date, or is said not to", async (version, installed, differences) => {
  const { sh, use, image } = await machineOf(driver, { asOf: '2024-03-01' });
  await use('python', version);
  expect(await sh('python -m venv ~/v; ~/v/bin/pip install -q idna; ~/v/bin/pip freeze', {})).toMatch(installed);
  expect(image.differences).toEqual(differences);
});

test('a pnpm that takes no date is said not to', async () => {
  const { use, image } = await machineOf(driver, { asOf: '2025-07-01' });
  await use('pnpm', '10.12.1');
  expect(image.differences).toEqual([expect.stringContaining('pnpm 10.12.1 takes no date')]);
});

test("pre-commit builds its hooks with the image's Node.js and Go, and downloads neither", async () => {
  const { sandbox, sh } = await machineOf(driver);
  const hook = (language, entry) => ({ id: language, name: language, language, entry, pass_filenames: false });
  const hooks = [
    { ...hook('node', 'node --version'), additional_dependencies: ['is-number'] },
    hook('golang', 'go version'),
  ];
  await sandbox.writeFile('/workspace/.pre-commit-config.yaml', JSON.stringify({ repos: [{ repo: 'local', hooks }] }));
  const script = 'pip install -q pre-commit; git init -q; git add .; pre-commit run --all-files --verbose';
  expect(await sh(script, {})).toMatch(/^v20\..*^go version go1\.24/ms);
});
