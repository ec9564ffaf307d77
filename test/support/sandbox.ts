import { openDriver } from '../../cli/settings/sandbox.ts';
import { temporaryFolder } from './folders.ts';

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
  return [await testDriver(settings)];
}
