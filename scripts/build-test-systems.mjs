// @ts-check
// Builds the base system for each driver under test, so that no test spends its time limit on that.
import path from 'node:path';

const { openDriver } = await import(new URL('../dist/cli/settings/sandbox.js', import.meta.url).href);
const env = { ...process.env, AGENT_FIX_DATA_DIR: path.join(import.meta.dirname, '../.build/data') };
const engine = process.env.AGENT_FIX_TEST_DOCKER_HOST;

try {
  await openDriver({ ...env, AGENT_FIX_SANDBOX: 'bubblewrap' });
  if (engine) await openDriver({ ...env, AGENT_FIX_SANDBOX: 'docker', DOCKER_HOST: engine });
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 2;
}
