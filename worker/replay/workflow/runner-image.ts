import type { Plan } from '../../../src/domain/plan.ts';
import { ECOSYSTEMS } from '../../languages/registry.ts';
import type { WorkflowFiles } from './workflow-files.ts';

/** GitHub's Ubuntu images, newest first, with the day from which `ubuntu-latest` is known to have meant each. */
const IMAGES = [
  { label: 'ubuntu-26.04', python: '3.14' },
  { label: 'ubuntu-24.04', python: '3.12', latestFrom: '2025-01-17' },
  { label: 'ubuntu-22.04', python: '3.10', latestFrom: '2022-12-01' },
  { label: 'ubuntu-20.04', python: '3.8', latestFrom: '2021-03-16' },
];
const PYTHON_MANIFESTS = ['pyproject.toml', 'setup.py', 'tox.ini', 'requirements.txt'];
/** These are built for the base system's own Python, and no other could import them. */
const DEBIAN_PYTHON_PACKAGE = /\bpython3-(?!(pip|venv|dev|setuptools|wheel)\b)[a-z]/;

/** `runner` is the image that the log names, or else what the job asks for. */
export function pythonOfImage(runner: string, asOf = new Date().toISOString()): string | undefined {
  const named = IMAGES.find(({ label }) => runner.includes(label));
  if (named || !runner.includes('ubuntu-latest')) return named?.python;
  return IMAGES.find(({ latestFrom }) => latestFrom !== undefined && latestFrom <= asOf)?.python;
}

/** Whether it is worth fetching the image's Python for a job. An action may call it where no script does. */
export async function usesImagePython({ steps, toolchains }: Plan, files: WorkflowFiles): Promise<boolean> {
  if ('python' in toolchains || steps.some(({ run }) => DEBIAN_PYTHON_PACKAGE.test(run))) return false;
  const python = ECOSYSTEMS.find(({ name }) => name === 'python');
  if (steps.some(({ run }) => python?.programs.test(run))) return true;
  return (await Promise.all(PYTHON_MANIFESTS.map((manifest) => files.has(manifest)))).includes(true);
}
