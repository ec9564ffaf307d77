import type { NetworkAccess, PublicRepositories } from '../../../sandbox/sandbox.ts';
import { DatedRepositories } from '../../code/git/dated-repositories.ts';
import { withScratchFile } from '../../code/git/scratch-file.ts';
import type { JobMachine } from './stand-ins.ts';

/** Adds the public repositories to a command's network, with their branches as of the job's date if it has one. */
export function withPublicRepositories<Result>(
  network: NetworkAccess | undefined,
  { repositories, asOf, signal }: JobMachine,
  run: (network?: NetworkAccess) => Promise<Result>,
): Promise<Result> {
  if (!network || !repositories) return run(network);
  const today: PublicRepositories = {
    gitDir: (name) => repositories.gitDir(name, signal),
    download: (file) => repositories.download(file, signal),
  };
  if (!asOf) return run({ ...network, repositories: today });
  return withScratchFile((folder) => {
    const dated = new DatedRepositories(today, asOf, folder);
    return run({ ...network, repositories: dated }).finally(() => dated.close());
  });
}
