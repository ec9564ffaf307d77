import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/fixtures/**'],
    setupFiles: ['test/support/loopback-only.ts'],
    // Tests start real sandboxes, compilers and debuggers; the limit only catches a hang.
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
});
