import type { Runner } from '../../languages/parts/runner.ts';
import { LANGUAGES } from '../../languages/registry.ts';

export const RUNNERS: readonly Runner[] = LANGUAGES.flatMap((language) => language.runners);

export function runnerNamed(name: string): Runner | undefined {
  return RUNNERS.find((runner) => runner.name === name);
}
