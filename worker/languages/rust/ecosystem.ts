import path from 'node:path';
import { HOME } from '../../../sandbox/sandbox.ts';
import {
  calls,
  checkCommands,
  type Ecosystem,
  programPattern,
  type Recipe,
  type Setup,
  standIn,
} from '../parts/ecosystem.ts';
import type { Project } from '../parts/project.ts';
import { parseInstalled, pickVersion } from '../parts/versions.ts';

const LIST_TOOLCHAINS = `rustup toolchain list | sort -k2 -r | while read -r name _; do
  printf '%s\\t%s\\n' "$name" "$(rustc +"$name" --version)"
done`;

async function pinnedChannel(project: Project): Promise<string | undefined> {
  const text = (await project.read('rust-toolchain.toml')) || (await project.read('rust-toolchain'));
  return (/^channel\s*=\s*["'](.+)["']/m.exec(text) ?? /^([\w.-]+)\s*$/.exec(text))?.[1];
}

async function detect(project: Project, command = ''): Promise<Recipe | null> {
  if (!project.has('Cargo.toml')) return null;
  const manifest = await project.read('Cargo.toml');
  const isWorkspace = /^\[workspace[.\]]/m.test(manifest);
  const channel = await pinnedChannel(project);
  // A plain fetch would refresh a stale lockfile, which this check is there to find.
  const fetch = /\s--(locked|frozen)\b/.test(command) ? 'cargo fetch --locked || true' : 'cargo fetch';
  return {
    toolchains: channel ? { rust: channel } : {},
    install: isWorkspace || /dependencies(\.|\]\s*(#.*\s*)*[\w"])/.test(manifest) ? [fetch] : [],
    build: [],
    test: `cargo test${isWorkspace ? ' --workspace' : ''} --no-fail-fast`,
  };
}

async function provide(setup: Setup): Promise<void> {
  setup.addPath(`${HOME}/.cargo/bin`);
  const wanted = setup.plan.toolchains.rust ?? (await pinnedChannel(setup.project));
  if (wanted) {
    const installed = parseInstalled(await setup.ask(LIST_TOOLCHAINS, path.posix.dirname(HOME)));
    const named = installed.find(({ location }) => location.startsWith(`${wanted}-`));
    const isNightly = wanted.startsWith('nightly');
    const ofChannel = installed.filter(({ location }) => location.startsWith('nightly') === isNightly);
    const chosen = named ?? pickVersion(setup, 'Rust', ofChannel.length > 0 ? ofChannel : installed, wanted);
    if (chosen) setup.setEnv('RUSTUP_TOOLCHAIN', chosen.location);
    if (chosen && !named) setup.rewrite(`+${wanted}`, `+${chosen.location}`);
  }
  if (calls(setup.plan, 'rustup')) await standIn(setup, 'rust', 'rustup');
}

async function warm(setup: Setup): Promise<void> {
  const lines = (await checkCommands(setup)).filter(({ line }) =>
    /^cargo (\+\S+ )?test\b(?!.*(--doc|[|<>$]))/.test(line),
  );
  for (const { line, step } of lines) await setup.run(`${line.split(' -- ')[0]} --no-run`, step);
  for (const cwd of lines.length > 0 ? [] : setup.derivedIn) await setup.run('cargo test --no-run', { cwd });
}

export const ecosystem: Ecosystem = {
  name: 'rust',
  manifests: /(^|\/)(Cargo\.(toml|lock)|\.cargo\/config(\.toml)?)$/,
  markers: /(^|\/)Cargo\.toml$/,
  programs: programPattern('cargo', 'rustc', 'rustup'),
  provided: programPattern('rustup'),
  fingerprint: 'rustc',
  detect,
  provide,
  warm,
};
