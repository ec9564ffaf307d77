import { ava } from './ava.ts';
import { cargoTest } from './cargo-test.ts';
import { ctest } from './ctest.ts';
import { goTest } from './go-test.ts';
import { jest } from './jest.ts';
import { gradle, maven } from './junit.ts';
import { mocha } from './mocha.ts';
import { nodeTest } from './node-test.ts';
import { pytest } from './pytest.ts';
import type { Runner } from './runner.ts';
import { tape } from './tape.ts';
import { unittest } from './unittest.ts';
import { vitest } from './vitest.ts';

export const RUNNERS: readonly Runner[] = [
  nodeTest,
  jest,
  vitest,
  mocha,
  tape,
  ava,
  pytest,
  unittest,
  goTest,
  cargoTest,
  ctest,
  maven,
  gradle,
];

export function runnerNamed(name: string): Runner | undefined {
  return RUNNERS.find((runner) => runner.name === name);
}
