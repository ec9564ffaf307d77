import { type ActionCall, type ActionTable, type StandIn, words } from './action.ts';

/** Actions that stand for a command. */
export const COMMAND_ACTIONS: ActionTable = {
  'nick-fields/retry': retried,
  'nick-invision/retry': retried,
  'wandalen/wretry.action': retried,
  'coactions/setup-xvfb': withDisplay,
  'gabrielbb/xvfb-action': withDisplay,

  'bahmutov/npm-install': async (call) => ({
    run: call.inputs['install-command'] ?? (await nodeInstall(call)),
    cwd: call.inputs['working-directory'],
  }),
  'borales/actions-yarn': ({ inputs }) => ({ run: words('yarn', inputs.cmd), cwd: inputs.dir }),

  'pre-commit/action': ({ inputs }) =>
    withPip('pre-commit', words('pre-commit run --show-diff-on-failure', inputs.extra_args ?? '--all-files')),
  'astral-sh/ruff-action': ruff,
  'chartboost/ruff-action': ruff,
  'psf/black': ({ inputs }) => withPip('black', words('black', inputs.options ?? '--check --diff', inputs.src ?? '.')),
  'isort/isort-action': ({ inputs }) =>
    withPip('isort', words('isort', inputs.configuration ?? '--check-only --diff', '.')),
  'codespell-project/actions-codespell': ({ inputs }) => withPip('codespell', words('codespell', inputs.path)),

  'golangci/golangci-lint-action': ({ inputs }) => {
    const version = /^v\d/.test(inputs.version ?? '') ? inputs.version : 'latest';
    const module = `github.com/golangci/golangci-lint${version?.startsWith('v1') ? '' : '/v2'}`;
    return withGo(
      `${module}/cmd/golangci-lint@${version}`,
      words('golangci-lint run', inputs.args),
      inputs['working-directory'],
    );
  },
  'dominikh/staticcheck-action': ({ inputs }) =>
    withGo(
      `honnef.co/go/tools/cmd/staticcheck@${inputs.version ?? 'latest'}`,
      'staticcheck ./...',
      inputs['working-directory'],
    ),

  'actions-rs/cargo': ({ inputs }) => ({ run: cargo(inputs.toolchain, inputs.command, inputs.args) }),
  'clechasseur/rs-cargo': ({ inputs }) => ({ run: cargo(inputs.toolchain, inputs.command, inputs.args) }),
  'actions-rs/clippy-check': ({ inputs }) => ({ run: cargo(inputs.toolchain, 'clippy', inputs.args) }),
  'actions-rust-lang/rustfmt': () => ({ run: 'cargo fmt --all -- --check' }),

  'gradle/gradle-build-action': gradle,
  'gradle/actions/setup-gradle': gradle,
  'eskatos/gradle-command-action': gradle,
  'burrunan/gradle-cache-action': gradle,
};

function retried({ inputs }: ActionCall): StandIn {
  const difference = inputs.command
    ? 'The command is tried once, where CI retries it.'
    : 'The retried action is not run.';
  return { run: inputs.command, shell: inputs.shell, difference };
}

function withDisplay({ inputs }: ActionCall): StandIn {
  return { run: inputs.run, cwd: inputs['working-directory'], difference: 'The command runs without a display.' };
}

async function nodeInstall({ readFile, inputs }: ActionCall): Promise<string> {
  const yarn = await readFile(`${inputs['working-directory'] ?? '.'}/yarn.lock`);
  return yarn === null ? 'npm ci' : 'yarn --frozen-lockfile';
}

function withPip(name: string, command: string): StandIn {
  return { run: `command -v ${name} >/dev/null || python -m pip install ${name}\n${command}` };
}

function ruff({ inputs }: ActionCall): StandIn {
  const name = /^\d[\d.]*$/.test(inputs.version ?? '') ? `ruff==${inputs.version}` : 'ruff';
  return withPip(name, words('ruff', inputs.args ?? 'check', inputs.src));
}

function withGo(tool: string, command: string, cwd: string | undefined): StandIn {
  return { run: `export PATH="$(go env GOPATH)/bin:$PATH"\ngo install ${tool}\n${command}`, cwd };
}

function cargo(toolchain: string | undefined, command: string | undefined, args: string | undefined): string {
  return words('cargo', toolchain && `+${toolchain}`, command, args);
}

function gradle({ inputs }: ActionCall): StandIn {
  return { run: inputs.arguments && words('./gradlew', inputs.arguments), cwd: inputs['build-root-directory'] };
}
