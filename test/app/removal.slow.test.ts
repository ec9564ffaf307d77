import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { deleteRemovedRepositories } from '../../worker/jobs/repository-cache.ts';
import { layerName } from '../../worker/replay/environment/layer.ts';
import { startApp } from './support/app.ts';

const layers = new Set();
const driver = {
  removeOrphans: async () => 0,
  layers: { list: async () => [...layers], remove: async (name) => layers.delete(name) },
};
const app = await startApp({ services: { driver } });

function layerOf(repo) {
  return layerName(
    repo.repairs[0].task,
    [],
    { plan: { steps: [], toolchains: {} }, ecosystems: [], derived: [] },
    null,
  );
}

async function servedRepositories(owner, count) {
  const repos = Array.from({ length: count }, () =>
    app.repository({ owner, script: () => ({ outcome: 'not_fixed' }) }),
  );
  for (const repo of repos) await repo.labelledIssue();
  await app.settle();
  for (const repo of repos) layers.add(layerOf(repo));
  return repos;
}

async function traces(repos) {
  await app.settle();
  await deleteRemovedRepositories(app.context);
  const closed = await Promise.all(repos.map((repo) => app.state.repositories.isRemoved(repo.state.id)));
  return repos.map((repo, index) => ({
    clone: existsSync(repo.repairs[0].repository.gitDir),
    layer: layers.has(layerOf(repo)),
    closed: closed[index],
  }));
}

const [GONE, KEPT] = [
  { clone: false, layer: false, closed: true },
  { clone: true, layer: true, closed: false },
];

test('removing a repository, and then the App, deletes their files and closes their pages', async () => {
  const repos = await servedRepositories('leaving', 2);
  await app.github.uninstall(repos[0].name);
  expect(await traces(repos)).toEqual([GONE, KEPT]);
  await app.github.uninstall('leaving');
  expect(await traces(repos)).toEqual([GONE, GONE]);

  const label = app.github.deliveries.find(({ payload }) => payload.action === 'labeled');
  await app.github.redeliver({ ...label, guid: 'sent-before-the-removal' });
  expect(await traces(repos)).toEqual([GONE, GONE]);
  await app.github.install(repos[0].name);
  expect((await traces(repos)).map(({ closed }) => closed)).toEqual([false, true]);
});

test('a removal that arrives after the repository came back deletes nothing', async () => {
  const repos = await servedRepositories('wavering', 1);
  await app.stopWorkers();
  await app.github.uninstall(repos[0].name);
  await app.github.install(repos[0].name);
  app.startWorkers();
  expect(await traces(repos)).toEqual([KEPT]);
});
