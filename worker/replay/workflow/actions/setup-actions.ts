import { type ActionCall, type ActionTable, listOf, type StandIn, words } from './action.ts';
import { versionIn } from './version-files.ts';

const RUST_FILES = ['rust-toolchain.toml', 'rust-toolchain'];

/** Actions that install a toolchain or a tool. */
export const SETUP_ACTIONS: ActionTable = {
  'actions/setup-node': (call) => setUp(call, 'node'),
  'actions/setup-go': (call) => setUp(call, 'go'),
  'actions/setup-python': (call) => setUp(call, 'python', ['.python-version']),
  'actions/setup-java': (call) => setUp(call, 'java'),
  'actions/setup-dotnet': (call) => setUp(call, 'dotnet'),
  'deadsnakes/action': (call) => setUp(call, 'python'),
  'graalvm/setup-graalvm': (call) => setUp(call, 'java'),
  'conda-incubator/setup-miniconda': (call) => setUp(call, 'python'),
  'volta-cli/action': (call) => setUp(call, 'node', ['package.json']),
  'oven-sh/setup-bun': (call) => setUp(call, 'bun', ['package.json'], 'latest'),
  'denoland/setup-deno': (call) => setUp(call, 'deno', [], 'latest'),
  'shivammathur/setup-php': (call) => setUp(call, 'php'),
  'ruby/setup-ruby': async (call) => ({
    ...(await setUp(call, 'ruby', ['.ruby-version', '.tool-versions'])),
    run: call.inputs['bundler-cache'] === 'true' ? 'bundle install' : undefined,
  }),
  'jdx/mise-action': (call) => everyTool(call, ['mise.toml', '.mise.toml', '.tool-versions']),
  'asdf-vm/actions/install': (call) => everyTool(call, ['.tool-versions']),

  'dtolnay/rust-toolchain': ({ inputs, ref }) =>
    rust(inputs.toolchain ?? (/^(master|v1|\w{40})$/.test(ref) ? undefined : ref)),
  'actions-rs/toolchain': rustFromInputs,
  'actions-rust-lang/setup-rust-toolchain': async (call) => ({
    ...(await rustFromInputs(call)),
    ...(call.inputs.rustflags && { env: { RUSTFLAGS: call.inputs.rustflags } }),
  }),
  'hecrj/setup-rust-action': ({ inputs }) => rust(inputs['rust-version']),
  'moonrepo/setup-rust': async (call) => rust(call.inputs.channel ?? (await versionIn(call, 'rust', RUST_FILES))),
  'taiki-e/install-action': ({ inputs, ref }) => cargoTools(listOf(inputs.tool ?? ref)),
  'baptiste0928/cargo-install': ({ inputs }) => cargoTools(listOf(inputs.crate)),

  'pnpm/action-setup': async (call) => ({
    toolchains: { pnpm: call.inputs.version ?? (await versionIn(call, 'pnpm', ['package.json'])) ?? 'latest' },
    run: [undefined, 'false', 'null'].includes(call.inputs.run_install) ? undefined : 'pnpm install',
  }),
  'astral-sh/setup-uv': uv,
  'hynek/setup-cached-uv': uv,
  'snok/install-poetry': ({ inputs }) => ({ toolchains: { poetry: inputs.version ?? 'latest' } }),
  'abatilo/actions-poetry': ({ inputs }) => ({ toolchains: { poetry: inputs['poetry-version'] ?? 'latest' } }),
  'pdm-project/setup-pdm': async (call) => ({ ...(await setUp(call, 'python')), run: 'python -m pip install pdm' }),
  'wntrblm/nox': () => ({ run: 'python -m pip install nox' }),
  'pypa/hatch': () => ({ run: 'python -m pip install hatch' }),

  'supercharge/redis-github-action': ({ inputs }) => ({ image: `redis:${inputs['redis-version'] ?? 'latest'}` }),
  'shogo82148/actions-setup-redis': ({ inputs }) => ({ image: `redis:${inputs['redis-version'] ?? 'latest'}` }),
};

/** Reads `TOOL-version` or `TOOL-version-file`. Of several versions, the last becomes the default. */
async function setUp(call: ActionCall, tool: string, defaultFiles: string[] = [], fallback?: string): Promise<StandIn> {
  const file = call.inputs[`${tool}-version-file`];
  const listed = call.inputs[`${tool}-version`]?.trim().split(/\s*\n\s*/) ?? [];
  const version = listed.at(-1) ?? (await versionIn(call, tool, file ? [file] : defaultFiles)) ?? fallback;
  if (!version) return { difference: `No version of ${tool} can be told, so the default is used.` };
  return {
    toolchains: { [tool]: version },
    outputs: { [`${tool}-version`]: version, version, ...(tool === 'python' && { 'python-path': 'python' }) },
    difference: listed.length > 1 ? `Of ${tool} ${listed.join(', ')}, only the last is set up.` : undefined,
  };
}

async function everyTool(call: ActionCall, files: string[]): Promise<StandIn> {
  const toolchains: StandIn['toolchains'] = {};
  for (const tool of ['node', 'python', 'go', 'rust', 'java', 'bun', 'pnpm', 'uv']) {
    toolchains[tool] = await versionIn(call, tool, files);
  }
  return { toolchains };
}

function rust(version = 'stable'): StandIn {
  return { toolchains: { rust: version }, outputs: { name: version } };
}

async function rustFromInputs(call: ActionCall): Promise<StandIn> {
  return rust(call.inputs.toolchain ?? (await versionIn(call, 'rust', RUST_FILES)));
}

function cargoTools(tools: string[]): StandIn {
  const crates = tools.map((tool) => tool.replace(/^nextest/, 'cargo-nextest').replace(/@(?!\d+\.\d+\.\d+$).*/, ''));
  return {
    run: crates.map((crate) => words('cargo install --locked', crate)).join('\n'),
    difference: `${crates.join(', ')} is built from source, where CI downloads it.`,
  };
}

function uv({ inputs }: ActionCall): StandIn {
  const python = inputs['python-version'];
  return { toolchains: { uv: inputs.version ?? 'latest', python }, ...(python && { env: { UV_PYTHON: python } }) };
}
