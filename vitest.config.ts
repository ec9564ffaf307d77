import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** These would take `npm test` past ten minutes on two cores. CI runs them too. */
const SLOW = 'test/**/*.slow.test.ts';

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: 'main', include: ['test/**/*.test.ts'], exclude: ['test/fixtures/**', SLOW] } },
      { extends: true, test: { name: 'slow', include: [SLOW] } },
    ],
    // Tests spend much of their time waiting for other processes, so even two cores can keep three workers busy.
    maxWorkers: Math.max(3, availableParallelism()),
    setupFiles: ['test/support/loopback-only.ts', 'test/support/github-contract.ts'],
    // Tests start real sandboxes, compilers and debuggers; the limit only catches a hang.
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
});
