import { homedir } from 'node:os';
import { openDriver } from '../../cli/settings/sandbox.ts';
import { temporaryFolder } from './folders.ts';

/** Tests never look for an engine: they use only the one that this variable names. */
export const DOCKER_SETTINGS = process.env.AGENT_FIX_TEST_DOCKER_HOST && {
  AGENT_FIX_SANDBOX: 'docker',
  DOCKER_HOST: process.env.AGENT_FIX_TEST_DOCKER_HOST,
};

/** A bubblewrap driver with a data folder of its own. `settings` are environment variables. */
export function testDriver(settings = {}) {
  return openDriver({
    ...process.env,
    AGENT_FIX_SANDBOX: 'bubblewrap',
    AGENT_FIX_DATA_DIR: temporaryFolder(),
    ...settings,
  });
}

export async function testDrivers(settings = {}) {
  const bubblewrap = await testDriver(settings);
  return DOCKER_SETTINGS ? [bubblewrap, await testDriver({ ...DOCKER_SETTINGS, ...settings })] : [bubblewrap];
}

/** For a command line that a test gives another home folder, so that it does not build the base system again. */
export const CACHE_SETTINGS = {
  AGENT_FIX_CACHE_DIR:
    process.env.AGENT_FIX_CACHE_DIR ?? `${process.env.XDG_CACHE_HOME ?? `${homedir()}/.cache`}/agent-fix`,
};
