import path from 'node:path';
import { CHECKOUT, type CommandResult, HOME } from '../../../sandbox/sandbox.ts';
import type { Step } from '../../../src/domain/plan.ts';
import { shellQuote } from '../../../src/domain/text.ts';
import {
  calls,
  checkCommands,
  checkLines,
  type Ecosystem,
  programPattern,
  type Setup,
  scriptOf,
} from '../parts/ecosystem.ts';
import { guestFile } from '../parts/guest.ts';
import { leftOut } from '../parts/left-out.ts';
import { detect, isPackage, MARKERS, PIP_INSTALL } from './detect.ts';
import { readPyproject } from './requirements.ts';
import { DEFAULT_PYTHON, MANAGERS } from './toolchains.ts';

const VENV = `${HOME}/venv`;
const TOOLS = ['uv', 'pipx', ...MANAGERS];
/** These run inside the project's environment. */
const CHECKERS = ['pytest', 'coverage', 'mypy', 'ruff', 'flake8', 'black', 'isort', 'pylint'];
const PIP_CALL = /^(?:python3? -m )?pip3? install (.+)$/;

/** A project that needs no install is imported from the checkout, ahead of any copy on the machine. */
async function putSourcesOnPath(setup: Setup): Promise<void> {
  const roots = [];
  for (const project of setup.derivedIn.map((folder) => setup.project.at(folder))) {
    const inSrc = project.files.some((file) => /^src\/.*\.py$/.test(file)) && !project.has('src/__init__.py');
    if (await isPackage(project)) roots.push(path.posix.join(CHECKOUT, project.folder, inSrc ? 'src' : ''));
  }
  if (roots.length > 0) setup.setEnv('PYTHONPATH', roots.join(':'));
}

/** The checkers that the steps call by themselves, and not through a tool that installs its own. */
function checkersCalled({ plan }: Setup): string[] {
  const direct = scriptOf(plan).replace(new RegExp(`\\b(${TOOLS.join('|')}|uvx) .*`, 'g'), '');
  return CHECKERS.filter((name) => programPattern(name).test(direct));
}

function installSteps({ plan }: Setup): Step[] {
  return plan.steps.filter((step) => step.phase === 'install' && ecosystem.programs.test(step.run));
}

function stateNewest(setup: Setup, names: readonly string[]): void {
  if (names.length > 0)
    setup.differ(`The newest ${names.join(', ')} was installed, since the project names no version.`);
}

/** For a project set up from its manifests. A workflow's steps bring what they need. */
async function provideInterpreter(setup: Setup): Promise<void> {
  const { plan } = setup;
  // With nothing to install, the checkers come with the interpreter, from the cache that all repositories share.
  const checkers = installSteps(setup).length === 0 ? checkersCalled(setup) : [];
  await setup.use('python', plan.toolchains.python ?? DEFAULT_PYTHON, checkers);
  stateNewest(setup, checkers);
  if (!calls(plan, 'uvx?', 'poetry', 'pdm', 'pipenv') || calls(plan, 'uv venv')) return;
  // These would otherwise each keep an environment somewhere, which a bare `python` does not see.
  await setup.require(`[ -d ${VENV} ] || python -m venv ${calls(plan, 'pip3?') ? '' : '--without-pip'} ${VENV}`);
  setup.addPath(`${VENV}/bin`);
  for (const name of ['VIRTUAL_ENV', 'UV_PROJECT_ENVIRONMENT']) setup.setEnv(name, VENV);
}

async function provide(setup: Setup): Promise<void> {
  const { plan } = setup;
  if (setup.derivedIn.length > 0 || (!setup.isWorkflow && checkersCalled(setup).length > 0))
    await provideInterpreter(setup);
  for (const name of TOOLS.filter((one) => calls(plan, one === 'uv' ? 'uvx?' : one) && !(one in plan.toolchains))) {
    const installedBySteps = new RegExp(`(pipx?3? install|uv tool install|uvx|uv run)\\b.*\\b${name}\\b`);
    if (!installedBySteps.test(scriptOf(plan))) await setup.use(name, 'latest');
  }
}

/** Installs the checkers that the steps call and that nothing installed. */
async function provideCheckers(setup: Setup): Promise<void> {
  const called = checkersCalled(setup);
  const missing =
    called.length > 0 && (await setup.ask(`python ${guestFile('python', 'missing_modules.py')} ${called.join(' ')}`));
  if (!missing) return;
  await setup.require(`python -m pip --version >/dev/null || python -m ensurepip; ${PIP_INSTALL} ${missing}`);
  stateNewest(setup, missing.split(' '));
}

async function finish(setup: Setup): Promise<void> {
  const installs = installSteps(setup);
  if (!installs.some((step) => /\s-e\s|\b(uv|poetry)\b/.test(step.run))) await putSourcesOnPath(setup);
  if (installs.length > 0) await setup.require(`python ${guestFile('python', 'make_editable.py')} ${CHECKOUT}`);
  if (!setup.isWorkflow) await provideCheckers(setup);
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

/** tox, nox and uv install while they test, which need not happen again in every workspace. */
async function warm(setup: Setup): Promise<void> {
  for (const { line, step } of await checkCommands(setup)) {
    const tool =
      /^(?:\w+=\S* )*(?:python[\d.]* -m |(?:uvx|uv run|pipx run|poetry run) (?:.* )?)?([tn]ox)(?: |$)(?!.*[|<>])/.exec(
        line,
      )?.[1];
    if (tool) await setup.run(`${line.split(' -- ')[0]} ${tool === 'tox' ? '--notest' : '--install-only'}`, step);
  }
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
    ...TOOLS,
    ...CHECKERS.filter((name) => name !== 'coverage'),
  ),
  provided: programPattern('pip3?', 'uvx', ...TOOLS, ...CHECKERS),
  detect,
  provide,
  recover,
  finish,
  warm,
};
