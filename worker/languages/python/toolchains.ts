import { HOME } from '../../../sandbox/sandbox.ts';
import { shellQuote } from '../../../src/domain/text.ts';
import { type CondaPackage, fromConda, fromCondaOr, installVersion, substitutionOf, withOnly } from '../parts/conda.ts';
import { guestFile } from '../parts/guest.ts';
import {
  BROKER_PORT,
  type ImageContext,
  type ImageSettings,
  NoSuchToolchain,
  type Provided,
  providedAt,
  type Supplier,
  TOOLS,
  type Toolchain,
} from '../parts/toolchain.ts';
import { chooseVersion, fits, isNewest, minorOf } from '../parts/versions.ts';

export const DEFAULT_PYTHON = '3.12';
/** These manage environments, and each gets its own so that its dependencies cannot clash with the project's. */
export const MANAGERS = ['poetry', 'pdm', 'hatch', 'pipenv', 'tox', 'nox'];
/** The versions of Python for which conda-forge built PyPy. */
const PYPY_VERSIONS = ['3.7', '3.8', '3.9'];
const UV_DOWNLOADS = `${TOOLS}/uv-pythons.json`;
/** The first uv that reads its list of Pythons from a file. */
const OLDEST_UV = '0.7.0';
/** uv takes the highest patch that its list has, so this one stands for the newest. */
const ANY_PATCH = 99;

function cpython(freeThreaded: boolean): CondaPackage {
  return {
    name: 'python',
    title: 'Python',
    specs(version) {
      const abi = `cp${minorOf(version).replace('.', '')}${freeThreaded ? 't' : ''}`;
      // As in CPython's own builds, which brought setuptools, with pkg_resources, until 3.12.
      const bundled = fits(version, '<3.12') ? ['pip', 'setuptools<80'] : ['pip'];
      return [`python ==${version}${fits(version, '>=3.13') ? ` *_${abi}` : ''}`, ...bundled];
    },
  };
}

async function providePypy(supplier: Supplier, wanted: string, extras: readonly string[]): Promise<Provided> {
  const range = /\d+(\.\d+)?/.exec(wanted)?.[0] ?? 'latest';
  const { version = '', fits: isFit = false } = chooseVersion(PYPY_VERSIONS, range) ?? {};
  const pypy = { name: 'python', title: 'PyPy', specs: () => [`python ${version}.* *_pypy`, 'pip'] };
  const provided = await installVersion(supplier, pypy, version, extras);
  return isFit ? provided : { ...provided, substitution: substitutionOf('PyPy', version, range) };
}

/** Whether its pip takes a date, if need be after an upgrade: conda-forge drops a Python sooner than pip does. */
async function hasDatedPip(supplier: Supplier, { home }: Provided): Promise<boolean> {
  const pip = `env -u PIP_UPLOADED_PRIOR_TO ${home}/bin/python3 -I -m pip`;
  const takesDate = `${pip} install --help | grep -e --uploaded-prior-to`;
  return supplier
    .run(takesDate)
    .catch(() => supplier.download(`${pip} install --quiet --retries 1 'pip>=26' && ${takesDate}`))
    .then(
      () => true,
      (error) => (error instanceof NoSuchToolchain ? false : Promise.reject(error)),
    );
}

/** venv and virtualenv bring a pip of their own, or download that of the day, which may be too old to take a date. */
async function dateEnvironments(supplier: Supplier, { home }: Provided): Promise<Record<string, string>> {
  const wheels = await supplier.run(`${home}/bin/python3 -I ${guestFile('python', 'bundle_pip.py')}`);
  await supplier.run(`${home}/bin/python3 -I -m pip config --user set download.find-links ${wheels}`);
  return { VIRTUALENV_EXTRA_SEARCH_DIR: wheels };
}

const python: Toolchain = {
  name: 'python',
  title: 'Python',
  // Without a set-up step a job has the system's Python, as on GitHub.
  usual: DEFAULT_PYTHON,
  async provide(supplier, wanted, extras) {
    if (wanted.startsWith('pypy')) return providePypy(supplier, wanted, extras);
    const plain = wanted
      .replace(/^cpython-?|-dev$|(\.0)?-?(a|b|rc|alpha|beta)\.?\d+$/g, '')
      .replace(`.${ANY_PATCH}`, '');
    const provided = await fromConda(supplier, cpython(/\dt$/.test(plain)), plain.replace(/(?<=\d)t$/, ''), extras);
    const isUndated = supplier.asOf !== undefined && !(await hasDatedPip(supplier, provided));
    const undated = isUndated
      ? `pip for Python ${minorOf(provided.version)} takes no date, so it installs the newest releases.`
      : undefined;
    return {
      ...provided,
      substitution: [provided.substitution, undated].filter(Boolean).join(' ') || undefined,
      env: {
        ...(supplier.asOf && !isUndated && (await dateEnvironments(supplier, provided))),
        pythonLocation: provided.home,
        Python_ROOT_DIR: provided.home,
        Python3_ROOT_DIR: provided.home,
      },
    };
  },
};

/** Installs a tool in a virtual environment of its own, and exposes only its own programs, as pipx does. */
async function fromPypi(supplier: Supplier, name: string, wanted: string): Promise<Provided> {
  const bare = /^v?(\d[\d.]*?)(\.x)?$/.exec(wanted)?.[1];
  const range = isNewest(wanted) ? '' : wanted;
  const specifier = bare ? `==${bare}.*` : range;
  const home = `${TOOLS}/pypi/${`${name}${specifier}`.replace(/[^\w.-]/g, '_')}`;
  // A pinned version is wanted whatever the date.
  const undated = bare ? 'env -u PIP_UPLOADED_PRIOR_TO ' : '';
  const interpreter = `${(await fromConda(supplier, cpython(false), DEFAULT_PYTHON)).home}/bin/python3`;
  const version = await supplier.download(`
    if [ ! -d ${home}/bin ]; then
      ${interpreter} -m venv --without-pip ${home}/venv
      ${undated}${interpreter} -m pip --python ${home}/venv install --quiet ${shellQuote(name + specifier)} >&2
      mkdir ${home}/bin && ln -s ${home}/venv/bin/${name}* ${home}/bin/
    fi
    ${home}/venv/bin/python -c 'import importlib.metadata as m; print(m.version("${name}"))'`);
  return providedAt(home, version);
}

/** Gives the date to the commands that resolve apart from a project's lockfile. */
async function datedUv(supplier: Supplier, provided: Provided, asOf: string): Promise<Provided> {
  const home = `${TOOLS}/dated-uv/${provided.version}`;
  const dated = `export UV_EXCLUDE_NEWER=${shellQuote(asOf)}`;
  for (const [name, setting] of Object.entries({ uv: `case "$1" in build | tool) ${dated} ;; esac`, uvx: dated })) {
    const script = `#!/bin/sh\n${setting}\nexec ${provided.home}/bin/${name} "$@"\n`;
    await supplier.run(`printf %s ${shellQuote(script)} | install -D /dev/stdin ${home}/bin/${name}`);
  }
  return { ...provided, home, path: [`${home}/bin`, ...provided.path] };
}

const uv: Toolchain = {
  name: 'uv',
  title: 'uv',
  async provide(supplier, wanted) {
    const range = isNewest(wanted) ? `>=${OLDEST_UV}` : wanted;
    const fromIndex = (): Promise<Provided> => fromPypi(supplier, 'uv', wanted);
    const provided = await fromCondaOr(supplier, { name: 'uv', title: 'uv' }, range, fromIndex);
    return supplier.asOf ? datedUv(supplier, provided, supplier.asOf) : provided;
  },
};

const pipx: Toolchain = {
  name: 'pipx',
  title: 'pipx',
  preinstalled: { version: 'latest', programs: ['pipx'] },
  async provide(supplier, wanted) {
    const provided = await fromConda(supplier, { name: 'pipx', title: 'pipx' }, wanted, [`python ${DEFAULT_PYTHON}.*`]);
    return withOnly(supplier, provided, ['pipx']);
  },
};

function manager(name: string): Toolchain {
  return { name, title: name, provide: (supplier, wanted) => fromPypi(supplier, name, wanted) };
}

export const toolchains: Toolchain[] = [python, uv, pipx, ...MANAGERS.map(manager)];

/** uv downloads its own Pythons from a host that is no registry. This list sends it to the broker instead. */
function uvDownloads(date: Date): string {
  // A minor version comes out each October.
  const newest = date.getUTCFullYear() - 2011 - (date.getUTCMonth() < 10 ? 1 : 0);
  const family = process.arch === 'arm64' ? 'aarch64' : 'x86_64';
  const platform = { name: 'cpython', arch: { family, variant: null }, os: 'linux', libc: 'gnu', sha256: null };
  const downloads: Record<string, object> = {};
  for (let minor = 8; minor <= newest + 1; minor++) {
    // The next version is there for those who ask for it by number.
    const prerelease = minor > newest ? 'rc1' : '';
    for (const patch of prerelease ? [0] : [...Array(26).keys(), ANY_PATCH]) {
      for (const variant of minor >= 13 ? [null, 'freethreaded'] : [null]) {
        const version = `3.${minor}${prerelease ? '' : `.${patch}`}${variant ? 't' : ''}`;
        const url = `http://127.0.0.1:${BROKER_PORT}/archive/python/${version}.tar`;
        downloads[version] = { ...platform, major: 3, minor, patch, prerelease, variant, url };
      }
    }
  }
  return JSON.stringify(downloads);
}

export function image({ asOf, files }: ImageContext): ImageSettings {
  // A cut-off makes uv throw a lockfile away, so a locked project cannot have it for every command.
  const isLocked = files.some((file) => /(^|\/)uv\.lock$/.test(file));
  return {
    path: [`${HOME}/.local/bin`],
    env: {
      PIP_DISABLE_PIP_VERSION_CHECK: '1',
      PIP_BREAK_SYSTEM_PACKAGES: '1',
      UV_PYTHON_DOWNLOADS_JSON_URL: UV_DOWNLOADS,
      ...(asOf && { PIP_UPLOADED_PRIOR_TO: asOf }),
      ...(asOf && !isLocked && { UV_EXCLUDE_NEWER: asOf }),
    },
    files: {
      [UV_DOWNLOADS]: uvDownloads(new Date(asOf ?? Date.now())),
      ...(asOf && isLocked && { [`${HOME}/.config/uv/uv.toml`]: `[pip]\nexclude-newer = "${asOf}"\n` }),
    },
  };
}
