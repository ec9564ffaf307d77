import type { Task } from '../../../src/domain/task.ts';
import type { Repository } from '../git/repository.ts';
import { findCommit } from '../git/trees.ts';
import { type DependencyMove, dependencyMoves, movedPackages } from './moves.ts';

/** The packages that the work under repair moved. With no other start known, that work is the last commit. */
export async function updatedPackages(repository: Repository, task: Task): Promise<DependencyMove[]> {
  const guess = task.issue === undefined ? (task.goodCommit ?? `${task.commit}^`) : undefined;
  const start = task.changeBase ?? guess;
  const base = start && (await findCommit(repository, start));
  return base ? movedPackages(await dependencyMoves(repository, base, task.commit)) : [];
}
