import { HOME } from '../../../sandbox/sandbox.ts';
import { shellQuote } from '../../../src/domain/text.ts';
import { fromConda, fromCondaOr } from '../parts/conda.ts';
import {
  type ImageContext,
  type ImageSettings,
  type Provided,
  providedAt,
  type Supplier,
  TOOLS,
  type Toolchain,
} from '../parts/toolchain.ts';
import { fits, isNewest } from '../parts/versions.ts';

/** Of every second major version, from 4 on. */
const LTS_NAMES = 'argon boron carbon dubnium erbium fermium gallium hydrogen iron jod krypton'.split(' ');
/** After this one, every major version gets long-term support, in the year that it is numbered for. */
const LAST_EVEN_ONLY = 26;
const MINUTE_MS = 60_000;

/** The major versions that had entered long-term support by a date, the newest first. They do so in late October. */
function ltsMajors(date: Date): number[] {
  const majors = [];
  for (let major = 4; ; major += major < LAST_EVEN_ONLY ? 2 : 1) {
    const year = major <= LAST_EVEN_ONLY ? 2013 + major / 2 : 2000 + major;
    if (Date.UTC(year, 9, 28) > date.getTime()) return majors;
    majors.unshift(major);
  }
}

/** Turns `lts/*`, `lts/-1` and `lts/iron` into a major version. */
export function nodeRange(wanted: string, date: Date): string {
  const alias = /^lts(?:\/(.*))?$/i.exec(wanted);
  if (!alias) return wanted;
  const named = LTS_NAMES.indexOf(alias[1]?.toLowerCase() ?? '');
  return String(named >= 0 ? 4 + 2 * named : ltsMajors(date)[-Number(alias[1]) || 0]);
}

/** Installs a package that its makers publish on npm, in a folder of its own. */
async function fromNpm(supplier: Supplier, name: string, wanted: string): Promise<Provided> {
  const range = isNewest(wanted) ? 'latest' : wanted.replace(/^v|\+.*/g, '');
  const home = `${TOOLS}/npm/${`${name}-${range}`.replace(/[^\w.-]/g, '_')}`;
  // A pinned version is wanted whatever the date.
  const undated = /^\d+\.\d+\.\d+/.test(range) ? 'env -u npm_config_before ' : '';
  const manifest = `${home}/lib/node_modules/${name}/package.json`;
  const install = `${undated}npm install --global --prefix ${home} --no-audit --no-fund ${shellQuote(`${name}@${range}`)}`;
  const version = await supplier.download(
    `[ -f ${manifest} ] || ${install} >&2\nnode -p 'require("${manifest}").version'`,
  );
  return providedAt(home, version);
}

const node: Toolchain = {
  name: 'node',
  title: 'Node.js',
  preinstalled: { version: '20', programs: ['node', 'npm', 'npx', 'corepack'] },
  provide: (supplier, wanted) =>
    fromConda(supplier, { name: 'nodejs', title: 'Node.js' }, nodeRange(wanted, new Date(supplier.asOf ?? Date.now()))),
};

const npm: Toolchain = { name: 'npm', title: 'npm', provide: (supplier, wanted) => fromNpm(supplier, 'npm', wanted) };
const pnpm: Toolchain = {
  name: 'pnpm',
  title: 'pnpm',
  async provide(supplier, wanted) {
    const provided = await fromNpm(supplier, 'pnpm', wanted);
    const substitution = `pnpm ${provided.version} takes no date, so what no lockfile pins is the newest release.`;
    return supplier.asOf && fits(provided.version, '<10.16') ? { ...provided, substitution } : provided;
  },
};
const bun: Toolchain = { name: 'bun', title: 'Bun', provide: (supplier, wanted) => fromNpm(supplier, 'bun', wanted) };

const yarn: Toolchain = {
  name: 'yarn',
  title: 'Yarn',
  preinstalled: { version: '1', programs: ['yarn'] },
  provide(supplier, wanted) {
    if (!isNewest(wanted) && !/^\D*[01]\b/.test(wanted))
      return fromNpm(supplier, '@yarnpkg/cli-dist', wanted.replace('berry', 'latest'));
    const classic = { name: 'yarn', title: 'Yarn', standsAlone: true };
    return fromCondaOr(supplier, classic, isNewest(wanted) ? '1' : wanted, () => fromNpm(supplier, 'yarn', wanted));
  },
};

const deno: Toolchain = {
  name: 'deno',
  title: 'Deno',
  provide: (supplier, wanted) =>
    fromCondaOr(supplier, { name: 'deno', title: 'Deno' }, wanted.replace(/^(lts|v?x\.x\.x)$/, 'latest'), () =>
      fromNpm(supplier, 'deno', wanted),
    ),
};

export const toolchains: Toolchain[] = [node, npm, pnpm, yarn, bun, deno];

export function image({ asOf }: ImageContext): ImageSettings {
  // pnpm takes no date, but a least age in minutes.
  const age = String(Math.max(0, Math.floor((Date.now() - Date.parse(asOf ?? '')) / MINUTE_MS)));
  const env = { COREPACK_ENABLE_DOWNLOAD_PROMPT: '0', DENO_NO_UPDATE_CHECK: '1', npm_config_update_notifier: 'false' };
  return {
    path: [`${HOME}/.bun/bin`, `${HOME}/.deno/bin`, `${HOME}/.yarn/bin`],
    env: {
      ...env,
      ...(asOf && {
        npm_config_before: asOf,
        npm_config_minimum_release_age: age,
        pnpm_config_minimum_release_age: age,
      }),
    },
  };
}
