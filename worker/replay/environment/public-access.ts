import path from 'node:path';
import type { NetworkAccess } from '../../../sandbox/sandbox.ts';
import { viewAsOf } from '../../code/git/dated-view.ts';
import { withScratchFile } from '../../code/git/scratch-file.ts';
import type { JobMachine } from './stand-ins.ts';

/** Adds the public repositories to a command's network, with their branches as of the job's date if it has one. */
export function withPublicRepositories<Result>(
  network: NetworkAccess | undefined,
  { repositories, asOf, signal }: JobMachine,
  run: (network?: NetworkAccess) => Promise<Result>,
): Promise<Result> {
  if (!network || !repositories) return run(network);
  const today = (name: string): Promise<string | null> => repositories.gitDir(name, signal);
  const runWith = (gitDir: typeof today): Promise<Result> =>
    run({ ...network, repositories: { gitDir, download: (file) => repositories.download(file, signal) } });
  if (!asOf) return runWith(today);

  const views = new Map<string, Promise<string | null>>();
  return withScratchFile((folder) =>
    runWith((name) => {
      const view =
        views.get(name) ?? today(name).then((found) => found && viewAsOf(found, asOf, path.join(folder, name)));
      views.set(name, view);
      return view;
    }),
  );
}
