import { type ActionCall, type ActionTable, listOf, type StandIn, words } from './action.ts';
import { versionIn } from './version-files.ts';

const RUST_FILES = ['rust-toolchain.toml', 'rust-toolchain'];
const ACTIVATE = 'echo "VIRTUAL_ENV=$PWD/.venv" >>"$GITHUB_ENV"\necho "$PWD/.venv/bin" >>"$GITHUB_PATH"';

/** Actions that download a toolchain or a tool from somewhere other than a package registry. */
export const SETUP_ACTIONS: ActionTable = {
  'actions/setup-node': (call) => setUp(call, 'node'),
  'actions/setup-go': (call) => setUp(call, 'go'),
  'actions/setup-python': async (call) => ({
    ...(await setUp(call, 'python', ['.python-version'])),
    run: call.inputs['pip-install'] && words('python -m pip install', call.inputs['pip-install']),
  }),
  'actions/setup-java': (call) => setUp(call, 'java'),
  'actions/setup-dotnet': (call) => setUp(call, 'dotnet'),
  'deadsnakes/action': (call) => setUp(call, 'python'),
  'graalvm/setup-graalvm': async (call) => ({
    ...(await setUp(call, 'java')),
    difference: 'OpenJDK stands in for GraalVM.',
  }),
  'conda-incubator/setup-miniconda': async (call) => ({
    ...(await setUp(call, 'python')),
    difference: 'Only Python is set up, and no conda environment.',
  }),
  'volta-cli/action': (call) => setUp(call, 'node', ['package.json']),
  'oven-sh/setup-bun': (call) => setUp(call, 'bun', ['package.json'], 'latest'),
  'denoland/setup-deno': (call) => setUp(call, 'deno', [], 'latest'),
  'shivammathur/setup-php': (call) => setUp(call, 'php'),
  'ruby/setup-ruby': async (call) => ({
    ...(await setUp(call, 'ruby', ['.ruby-version', '.tool-versions'])),
    run: call.inputs['bundler-cache'] === 'true' ? 'bundle install' : undefined,
    cwd: call.inputs['working-directory'],
  }),
  'jdx/mise-action': (call) => everyTool(call, ['mise.toml', '.mise.toml', '.tool-versions']),
  'asdf-vm/actions/install': (call) => everyTool(call, ['.tool-versions']),

  'dtolnay/rust-toolchain': (call) =>
    rust(call, call.inputs.toolchain ?? (/^(master|v1|\w{40})$/.test(call.ref) ? 'stable' : call.ref)),
  'actions-rs/toolchain': (call) => rust(call, call.inputs.toolchain),
  'actions-rust-lang/setup-rust-toolchain': async (call) => ({
    ...(await rust(call, call.inputs.toolchain)),
    ...(call.inputs.rustflags && { env: { RUSTFLAGS: call.inputs.rustflags } }),
  }),
  'hecrj/setup-rust-action': (call) => rust(call, call.inputs['rust-version']),
  'moonrepo/setup-rust': (call) => rust(call, call.inputs.channel),
  'taiki-e/install-action': ({ inputs, ref }) => tools(listOf(inputs.tool ?? ref)),

  'pnpm/action-setup': async (call) => ({
    toolchains: {
      pnpm:
        call.inputs.version ??
        (await versionIn(call, 'pnpm', [call.inputs.package_json_file ?? 'package.json'])) ??
        'latest',
    },
    run: [undefined, 'false', 'null'].includes(call.inputs.run_install) ? undefined : 'pnpm install',
  }),
  'astral-sh/setup-uv': uv,
  'hynek/setup-cached-uv': uv,
  'snok/install-poetry': ({ inputs }) => ({
    toolchains: { poetry: inputs.version ?? 'latest' },
    env: {
      POETRY_VIRTUALENVS_CREATE: inputs['virtualenvs-create'] ?? 'true',
      POETRY_VIRTUALENVS_IN_PROJECT: inputs['virtualenvs-in-project'] ?? 'false',
      VENV: '.venv/bin/activate',
    },
  }),
  'pdm-project/setup-pdm': async (call) => ({
    toolchains: { ...(await setUp(call, 'python', [], '3.x')).toolchains, pdm: call.inputs.version ?? 'latest' },
  }),
  'pypa/hatch': ({ inputs }) => ({ toolchains: { hatch: inputs.version ?? 'latest' } }),
  'gradle/gradle-build-action': gradle,
  'gradle/actions/setup-gradle': gradle,
  'stcarolas/setup-maven': ({ inputs }) => ({ toolchains: { maven: inputs['maven-version'] ?? 'latest' } }),
  'extractions/setup-just': ({ inputs }) => ({ toolchains: { just: inputs['just-version'] ?? 'latest' } }),

  'astral-sh/ruff-action': ruff,
  'golangci/golangci-lint-action': ({ inputs }) => ({
    toolchains: { 'golangci-lint': inputs.version?.replace(/^v/, '') ?? 'latest' },
    run: inputs['install-only'] === 'true' ? undefined : words('golangci-lint run', inputs.args),
    cwd: inputs['working-directory'],
    difference:
      inputs['only-new-issues'] === 'true' ? 'It reports every issue, where CI reports only new ones.' : undefined,
  }),

  'supercharge/redis-github-action': ({ inputs }) => ({ image: `redis:${inputs['redis-version'] ?? 'latest'}` }),
  'supercharge/mongodb-github-action': ({ inputs }) => ({ image: `mongo:${inputs['mongodb-version'] ?? 'latest'}` }),
  'shogo82148/actions-setup-redis': ({ inputs }) => ({ image: `redis:${inputs['redis-version'] ?? 'latest'}` }),
};

/** Reads `TOOL-version` or `TOOL-version-file`. With neither, the action leaves the image's own. */
async function setUp(call: ActionCall, tool: string, defaultFiles: string[] = [], fallback?: string): Promise<StandIn> {
  const file = call.inputs[`${tool}-version-file`];
  const version = call.inputs[`${tool}-version`] ?? (await versionIn(call, tool, file ? [file] : defaultFiles));
  return { toolchains: { [tool]: version ?? fallback } };
}

async function everyTool(call: ActionCall, files: string[]): Promise<StandIn> {
  const toolchains: StandIn['toolchains'] = {};
  for (const tool of ['node', 'python', 'go', 'rust', 'java', 'ruby', 'bun', 'deno', 'pnpm', 'uv']) {
    toolchains[tool] = await versionIn(call, tool, files);
  }
  return { toolchains, difference: 'Only its language toolchains are set up.' };
}

async function rust(call: ActionCall, given: string | undefined): Promise<StandIn> {
  const { components, targets, target } = call.inputs;
  const version = given ?? (await versionIn(call, 'rust', RUST_FILES)) ?? 'stable';
  return { toolchains: { rust: version }, extras: [components, targets, target].flatMap(listOf) };
}

function tools(specs: string[]): StandIn {
  const pairs = specs.map((spec) => spec.replace(/^nextest/, 'cargo-nextest').split('@'));
  return { toolchains: Object.fromEntries(pairs.map(([name, version = 'latest']) => [name, version])) };
}

function uv({ inputs }: ActionCall): StandIn {
  const python = inputs['python-version'];
  return {
    toolchains: { uv: inputs.version ?? 'latest', python },
    ...(python && { env: { UV_PYTHON: python } }),
    run: inputs['activate-environment'] === 'true' ? `uv venv --allow-existing\n${ACTIVATE}` : undefined,
    cwd: inputs['working-directory'],
  };
}

function gradle({ inputs }: ActionCall): StandIn {
  const version = inputs['gradle-version']?.replace(/^wrapper$/, '').replace(/^current$/, 'latest') || undefined;
  return {
    toolchains: { gradle: version },
    run: inputs.arguments && words(version ? 'gradle' : './gradlew', inputs.arguments),
    cwd: inputs['build-root-directory'],
  };
}

/** Without a version, the action takes the one that the project pins. */
async function ruff({ inputs, readFile }: ActionCall): Promise<StandIn> {
  const pinned = /(?:^|["'])ruff *([=<>~]=[\d.*]+(?: *, *[<>!]=?[\d.]+)*)/m.exec(
    (await readFile(inputs['version-file'] ?? 'pyproject.toml')) ?? '',
  );
  return {
    toolchains: { ruff: inputs.version ?? pinned?.[1]?.replace(/^==/, '') ?? 'latest' },
    run: words('ruff', inputs.args ?? 'check', inputs.src),
  };
}
