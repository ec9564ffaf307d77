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

  return withScratchFile(async (folder) => {
    const views = new Map<string, Promise<string>>();
    let hasEnded = false;
    const dated = async (name: string): Promise<string | null> => {
      const found = await today(name);
      if (!found || hasEnded) return null;
      const view = views.get(name) ?? viewAsOf(found, asOf, path.join(folder, name));
      views.set(name, view);
      return view;
    };
    try {
      return await runWith(dated);
    } finally {
      // A view that was still being made would put the folder back.
      hasEnded = true;
      await Promise.allSettled(views.values());
    }
  });
}
