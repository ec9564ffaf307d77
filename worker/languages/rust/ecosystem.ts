import { checkCommands, type Ecosystem, programPattern, type Recipe, type Setup } from '../parts/ecosystem.ts';
import type { Project } from '../parts/project.ts';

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
  detect,
  warm,
};
