import path from 'node:path';
import { CHECKOUT, type CommandResult, HOME } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { shellQuote } from '../../../src/domain/text.ts';
import { calls, checkLines, type Ecosystem, programPattern, type Setup, scriptOf, TOOLS } from '../parts/ecosystem.ts';
import { guestFile } from '../parts/guest.ts';
import { leftOut } from '../parts/left-out.ts';
import { installedOnPath, pickVersion, rangeOf } from '../parts/versions.ts';
import { detect, isPackage, MARKERS, PIP_INSTALL } from './detect.ts';
import { readPyproject } from './requirements.ts';

const VENV = `${HOME}/venv`;
/** These manage environments, and each gets its own so that its dependencies cannot clash with the project's. */
const MANAGERS = ['uv', 'poetry', 'pdm', 'hatch', 'pipenv', 'pipx', 'tox', 'nox'];
/** These run inside the project's environment. */
const CHECKERS = ['pytest', 'coverage', 'mypy', 'ruff', 'flake8', 'black', 'isort', 'pylint'];
const PIP_CALL = /^(?:python3? -m )?pip3? install (.+)$/;

function minorOf(version: string): string {
  return version.split('.').slice(0, 2).join('.');
}

/** Returns the interpreter to use, or null for the machine's default. */
async function chooseInterpreter(setup: Setup): Promise<string | null> {
  const wanted = setup.plan.toolchains.python;
  if (!wanted) return null;
  const installed = await installedOnPath(setup, 'python3');
  const chosen = pickVersion(setup, 'Python', installed, wanted);
  if (!chosen) return null;
  const [asked, used] = [minorOf(wanted), minorOf(chosen.version)];
  if (/^3\.\d+$/.test(asked) && rangeOf(wanted) && asked !== used) {
    // Steps name the version too, as in `tox -e py3.14`.
    for (const prefix of ['', 'py', 'python']) setup.rewrite(prefix + asked, prefix + used);
    setup.rewrite(`py${asked.replace('.', '')}`, `py${used.replace('.', '')}`);
  }
  if (calls(setup.plan, 'uvx?')) setup.setEnv('UV_PYTHON', used);
  return chosen.location === installed[0]?.location ? null : chosen.location;
}

async function createVenv(setup: Setup, interpreter = 'python3'): Promise<void> {
  await setup.require(`[ -d ${VENV} ] || ${shellQuote(interpreter)} -m venv ${VENV}`);
  setup.addPath(`${VENV}/bin`);
  setup.setEnv('VIRTUAL_ENV', VENV);
  setup.setEnv('PIP_DISABLE_PIP_VERSION_CHECK', '1');
}

async function provideManager(setup: Setup, name: string): Promise<void> {
  const script = scriptOf(setup.plan);
  const installedBySteps = new RegExp(`(pipx?3? install|uv tool install|uvx|uv run)\\b.*\\b${name}\\b`).test(script);
  if (installedBySteps || (await setup.ask(`command -v ${name}`))) return;
  const version = /^\d+\.\d+\.\d+$/.exec(setup.plan.toolchains[name] ?? '')?.[0];
  const home = `${TOOLS}/share/${name}`;
  await setup.require(
    `python3 -m venv ${home} && ${home}/bin/pip install --quiet ${name}${version ? `==${version}` : ''}`,
  );
  await setup.ask(`mkdir -p ${TOOLS}/bin && ln -sf ${home}/bin/${name}* ${TOOLS}/bin/`);
}

/** A project that needs no install is imported from the checkout, ahead of any copy on the machine. */
async function putSourcesOnPath(setup: Setup): Promise<void> {
  const roots = [];
  for (const project of setup.derivedIn.map((folder) => setup.project.at(folder))) {
    const inSrc = project.files.some((file) => /^src\/.*\.py$/.test(file)) && !project.has('src/__init__.py');
    if (await isPackage(project)) roots.push(path.posix.join(CHECKOUT, project.folder, inSrc ? 'src' : ''));
  }
  if (roots.length > 0) setup.setEnv('PYTHONPATH', roots.join(':'));
}

/** uv would download its interpreters from a host that is no registry. */
async function keepUvToInstalledPythons(setup: Setup): Promise<void> {
  setup.setEnv('UV_PYTHON_DOWNLOADS', 'never');
  setup.rewrite('only-managed', 'system');
  setup.rewrite('uv python install', ': uv python install');
  for (const [option, wanted = ''] of scriptOf(setup.plan).matchAll(/--python[ =](3\.\d+)/g)) {
    const chosen = pickVersion(setup, 'Python', await installedOnPath(setup, 'python3'), wanted);
    if (chosen) setup.rewrite(option, `--python ${minorOf(chosen.version)}`);
  }
}

async function provide(setup: Setup): Promise<void> {
  const { plan } = setup;
  const interpreter = await chooseInterpreter(setup);
  const managers = MANAGERS.filter((name) => calls(plan, name === 'uv' ? 'uvx?' : name) || name in plan.toolchains);
  if (interpreter || managers.length > 0 || calls(plan, 'pip3?')) await createVenv(setup, interpreter ?? undefined);
  else
    await setup.ask(
      `command -v python || { mkdir -p ${TOOLS}/bin && ln -s "$(command -v python3)" ${TOOLS}/bin/python; }`,
    );
  for (const name of managers) await provideManager(setup, name);
  // The virtual environment stands where CI has a system Python that it may write to.
  setup.rewrite('pip install --user', 'pip install');
  if (!managers.includes('uv')) return;
  setup.rewrite('pip install --system', 'pip install');
  await keepUvToInstalledPythons(setup);
  if (setup.derivedIn.length > 0 && !calls(plan, 'uv venv')) setup.setEnv('UV_PROJECT_ENVIRONMENT', VENV);
}

/** Installs the checkers that the steps call and that nothing installed. */
async function provideCheckers(setup: Setup): Promise<void> {
  const direct = scriptOf(setup.plan).replace(new RegExp(`\\b(${MANAGERS.join('|')}|uvx) .*`, 'g'), '');
  const called = CHECKERS.filter((name) => programPattern(name).test(direct));
  if (called.length === 0) return;
  const missing = await setup.ask(`python ${guestFile('python', 'missing_modules.py')} ${called.join(' ')}`);
  if (!missing) return;
  await createVenv(setup);
  await setup.require(`python -m ensurepip >/dev/null; ${PIP_INSTALL} ${missing}`);
  setup.differ(`The newest ${missing.replaceAll(' ', ', ')} was installed, since the project names no version.`);
}

async function finish(setup: Setup): Promise<void> {
  const installs = setup.plan.steps.filter((step) => step.phase === 'install' && ecosystem.programs.test(step.run));
  if (!installs.some((step) => /\s-e\s|\b(uv|poetry)\b/.test(step.run))) await putSourcesOnPath(setup);
  if (installs.length > 0) await setup.require(`python ${guestFile('python', 'make_editable.py')} ${CHECKOUT}`);
  await provideCheckers(setup);
}

/** Installs the requirements one at a time, and does without the development ones that cannot be had. */
async function recover(setup: Setup, step: Step, failure: CommandResult): Promise<boolean> {
  const isOurs = setup.derivedIn.includes(step.cwd);
  const words = PIP_CALL.exec(step.run.trim())?.[1];
  if (!words || !(isOurs || failure.network.refused.length > 0)) return false;
  const essential = (await readPyproject(setup.project.at(step.cwd))).project?.dependencies ?? [];
  if (essential.some((requirement) => words.includes(shellQuote(requirement)))) return false;
  const result = await setup.run(`python ${guestFile('python', 'install_each.py')} ${words}`, step);
  const dropped = result.stdout.split('\n').filter(Boolean);
  if (result.exitCode !== 0) return false;
  if (dropped.length > 0) setup.differ(leftOut(dropped, result.network.refused));
  return true;
}

/** tox and uv install while they test, which need not happen again in every workspace. */
async function warm(setup: Setup): Promise<void> {
  for (const { line, step } of checkLines(setup.plan, programPattern('tox')))
    await setup.run(`${line.split(' -- ')[0]} --notest`, step);
  for (const { line, step } of checkLines(setup.plan, /^uv run (?!.*\btox\b)/)) {
    const options = /^uv run( --(group|extra|with|python)[ =]\S+| -\S+)*/.exec(line)?.[0];
    await setup.run(`${options} true`, step);
  }
}

export const ecosystem: Ecosystem = {
  name: 'python',
  manifests:
    /(^|\/)(pyproject\.toml|setup\.(py|cfg)|[\w.-]*(requirements|constraints)[\w.-]*\.txt|requirements\/[^/]+\.txt|tox\.(ini|toml)|(uv|poetry|pdm|Pipfile)\.lock|Pipfile)$/,
  markers: MARKERS,
  programs: programPattern(
    'python[\\d.]*',
    'pip3?',
    'uvx',
    ...MANAGERS,
    ...CHECKERS.filter((name) => name !== 'coverage'),
  ),
  provided: programPattern('pip3?', 'uvx', ...MANAGERS, ...CHECKERS),
  fingerprint: 'python3',
  detect,
  provide,
  recover,
  finish,
  warm,
};
