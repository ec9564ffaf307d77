import { shellQuote } from '../../../src/domain/text.ts';
import type { Recipe } from '../parts/ecosystem.ts';
import type { Project } from '../parts/project.ts';
import { forTests, meaningfulLines, type Pyproject, readPyproject, testRequirements } from './requirements.ts';

export const MARKERS = /(^|\/)(pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|tox\.(ini|toml)|Pipfile)$/;
export const PIP_INSTALL = 'python -m pip install';

/** What pytest and unittest collect by default. */
const COLLECTED = /(^|\/)(test[^/]*|[^/]*_test)\.py$/;
/** Any pytest will do for this, so the machine's own can. */
const ANY_PYTEST = /^pytest\s*(>=?\s*[\d.]+)?$/;
/** Signs in a manifest that putting the sources on the path would not be enough. */
const NEEDS_INSTALLING =
  /install_requires\s*=\s*(?!\s|\[\s*\])|entry.points|\[project\.scripts\]|ext.modules|package.dir\s*=\s*(?!\s|\{?\s*(""|'')?\s*[=:]\s*["']?src\b)|scm|vcs|maturin|meson|scikit.build|dynamic\s*=.*"dependencies"/;

export async function isPackage(project: Project): Promise<boolean> {
  const pyproject = await readPyproject(project);
  return Boolean(pyproject.project ?? pyproject['build-system'] ?? pyproject.tool.poetry) || project.has('setup.py');
}

function uvInstall(pyproject: Pyproject, command: string): string {
  const groups = forTests(Object.keys(pyproject['dependency-groups'])).map((name) => `--group ${shellQuote(name)}`);
  const extras = forTests(Object.keys(pyproject.project?.['optional-dependencies'] ?? {})).map(
    (name) => `--extra ${shellQuote(name)}`,
  );
  // A plain sync would refresh a stale lockfile, which this check is there to find.
  const frozen = /\buv lock\b|\s--locked\b/.test(command) ? ['--frozen'] : [];
  return ['uv sync', ...frozen, ...groups, ...extras].join(' ');
}

async function pipInstall(project: Project, pyproject: Pyproject): Promise<string[]> {
  const forTesting = await testRequirements(project, pyproject);
  const required = meaningfulLines(await project.read('requirements.txt'));
  const manifests = await Promise.all(['pyproject.toml', 'setup.py', 'setup.cfg'].map((file) => project.read(file)));
  const installable = await isPackage(project);
  const needed =
    [...(pyproject.project?.dependencies ?? []), ...required, ...forTesting.lines].some(
      (line) => !ANY_PYTEST.test(line),
    ) ||
    (installable &&
      (NEEDS_INSTALLING.test(manifests.join('\n')) ||
        (await project.contains('importlib.metadata|importlib import metadata|pkg_resources', ['**/*.py']))));
  if (!needed) return [];
  // An application may have a pyproject.toml and still not be a package that can be built.
  const buildable =
    pyproject['build-system'] !== undefined ||
    project.has('setup.py') ||
    project.files.some((file) => file.startsWith('src/'));
  const own = installable && buildable ? ['-e .'] : (pyproject.project?.dependencies ?? []).map(shellQuote);
  const essential = [...own, ...(required.length > 0 ? ['-r requirements.txt'] : [])];
  return [essential, forTesting.pipArguments]
    .filter((words) => words.length > 0)
    .map((words) => `${PIP_INSTALL} ${words.join(' ')}`);
}

async function installCommands(project: Project, pyproject: Pyproject, command: string): Promise<string[]> {
  if (project.has('uv.lock')) return [uvInstall(pyproject, command)];
  if (project.has('poetry.lock') || (pyproject.tool.poetry && !pyproject.project))
    return ['poetry install --no-interaction'];
  if (project.has('Pipfile')) return ['pipenv install --dev'];
  return pipInstall(project, pyproject);
}

function testCommand(project: Project): string | null {
  if (!project.files.some((file) => COLLECTED.test(file))) return null;
  return project.has('manage.py') && !project.has('pytest.ini') && !project.has('conftest.py')
    ? 'python manage.py test'
    : 'python -m pytest';
}

export async function detect(project: Project, command = ''): Promise<Recipe | null> {
  const marked = project.files.filter((file) => MARKERS.test(file));
  if (!marked.some((file) => !file.includes('/'))) {
    const test =
      project.folder === '.' && marked.every((file) => /^(docs?|tests?)\//.test(file)) ? testCommand(project) : null;
    if (!test) return null;
  }
  const pyproject = await readPyproject(project);
  const install = await installCommands(project, pyproject, command);
  const version =
    (await project.pinnedVersion(['.python-version'], 'python')) ?? pyproject.project?.['requires-python'];
  const compiles = /ext_modules/.test(await project.read('setup.py')) && install[0]?.startsWith(PIP_INSTALL);
  const buildTools = ['setuptools', ...(pyproject['build-system']?.requires ?? [])].map(shellQuote).join(' ');
  return {
    toolchains: version ? { python: version } : {},
    install: compiles ? [...install, `${PIP_INSTALL} ${buildTools}`] : install,
    build: compiles ? ['python setup.py build_ext --inplace'] : [],
    test: testCommand(project),
  };
}
