import path from 'node:path';
import { DEFAULT_CONFIG } from '../../src/domain/config.ts';
import { fetchRefs } from '../../worker/code/git/fetch.ts';
import { openRepository } from '../../worker/code/git/open.ts';
import { prepareEnvironment } from '../../worker/replay/environment/prepare.ts';
import { makeProject, temporaryFolder } from './folders.ts';
import { testDriver } from './sandbox.ts';

/** A bare repository that holds a project from `makeProject`. */
export async function repositoryOf({ folder, commit }, existing) {
  const repository = existing ?? (await openRepository(path.join(temporaryFolder(), 'repository.git')));
  await fetchRefs(repository, { url: folder, refs: [commit] });
  return repository;
}

/**
 * Sets up `{ path: content }`, or a project from `makeProject`. The check is `command`, or else detected.
 * `task` adds to the task, and any other option goes to `prepareEnvironment`.
 */
export async function environmentOf(filesOrProject, { command, driver, task, repository, ...options } = {}) {
  const project = filesOrProject.folder && filesOrProject.commit ? filesOrProject : makeProject(filesOrProject);
  const check = command ? { kind: 'command', command } : { kind: 'detect' };
  return prepareEnvironment({
    driver: driver ?? (await testDriver()),
    repository: await repositoryOf(project, repository),
    task: {
      repository: path.basename(project.folder),
      commit: project.commit,
      trusted: true,
      requested: true,
      check,
      ...task,
    },
    config: DEFAULT_CONFIG,
    ...options,
  });
}
