import type { Run } from './context.ts';

/** Whether a branch is absent or has only our commits since `base`, a ref or a commit, so that replacing it loses nobody's work. */
export async function holdsOnlyOurCommits(run: Run, tip: string | null, base: string): Promise<boolean> {
  if (tip === null) return true;
  const range = `${await run.clone.fetch(base)}..${await run.clone.fetch(tip)}`;
  const { name } = await run.github.identity();
  // A person who amends our commit is only its committer. GitHub is the committer of one that it signed for us.
  const ours = ['', `${name}/${name}`, `${name}/GitHub`];
  return (await run.clone.read('log', '--format=%an/%cn', range)).split('\n').every((makers) => ours.includes(makers));
}
