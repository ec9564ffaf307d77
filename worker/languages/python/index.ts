import type { Language } from '../parts/language.ts';
import { debugpy } from './debugpy.ts';
import { ecosystem } from './ecosystem.ts';
import { fixers } from './fixers.ts';
import { frames } from './frames.ts';
import { proof } from './proof.ts';
import { pytest } from './runners/pytest.ts';
import { unittest } from './runners/unittest.ts';
import { grammars } from './syntax.ts';
import { image, toolchains } from './toolchains.ts';

export const python: Language = {
  name: 'python',
  title: 'Python',
  toolchains,
  image,
  ecosystem,
  runners: [pytest, unittest],
  shimmed: ['python', 'python3', 'pytest', 'coverage', 'uv', 'poetry', 'pdm', 'pipenv'],
  debugger: debugpy,
  probes: { coverage: 'preload', values: 'preload' },
  grammars,
  frames,
  fixers,
  files: {
    test: /(^|\/)test[A-Z_]\w*\.py$/,
    runner:
      /\.(dist|egg)-info\/|\.pth$|(^|\/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|\.coveragerc|(site|user)customize\.py)$/,
    lint: /(^|\/)(\.flake8|\.?ruff\.toml|\.?mypy\.ini|\.?pylintrc|pyrightconfig\.json|\.isort\.cfg)$/,
    manifest: /(^|\/)(pyproject\.toml|setup\.cfg)$/,
    // Python puts the working folder first on its path.
    shadowsTool: /^(_?pytest|unittest|doctest|nose2?|pluggy|coverage|tox|mypy|flake8|pylint|ruff|black)(\.py$|\/)/,
  },
  proof,
};
