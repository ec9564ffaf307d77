import type { Command } from 'commander';
import { UsageError } from '../../src/domain/errors.ts';
import { credentialsFile, readSavedCredentials } from '../../src/setup/saved-credentials.ts';
import { progress } from '../output.ts';
import { dataFolder } from '../settings/read.ts';
import { runSetupFlow } from '../setup-flow.ts';

async function setup(options: { org?: string; name?: string; url?: string }): Promise<void> {
  const saved = await readSavedCredentials(dataFolder());
  if (saved) {
    throw new UsageError(
      `App ${saved.appId} is set up already.`,
      `To create another, move ${credentialsFile(dataFolder())} away. It holds the only copy of that App's key.`,
    );
  }
  await runSetupFlow({ ...options, organisation: options.org });
  progress('Start it with `agent-fix serve`.');
}

export function define(command: Command): void {
  command
    .option('--url <address>', 'the public address at which GitHub will reach the App')
    .option('--org <login>', 'the organisation that will own the App')
    .option('--name <name>', "the App's name")
    .action(setup);
}
