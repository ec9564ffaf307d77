import { beforeAll, expect, test } from 'vitest';
import { commitFiles } from '../support/folders.ts';
import { call, scriptedModel } from '../support/model.ts';
import { FIX, meanProject, repairBench, SUBMIT } from '../support/repair.ts';

const project = meanProject({ files: { 'commitlint.config.js': '// config-conventional\n' } });
const later = commitFiles(project.folder, { 'README.md': 'New\n' });
const chain = [{ text: 'It divides to a whole number.', cite: 'stats.py:2', quote: ' // len' }];
const webUrl = 'https://github.test/example/stats';
let bench;
let first;

beforeAll(async () => {
  bench = await repairBench({ ...project, commit: later });
  const model = scriptedModel([
    [FIX, call('submit', { title: 'Keep fractions', symptom: 'Means are rounded.', chain })],
  ]);
  first = { ...(await bench.run(model, { task: { webUrl, commit: project.commit } })), tools: model.requests[0].tools };
});

function revise(model, request, { conflicts = [], patch = first.patch } = {}) {
  const { runId } = first;
  const revision = { title: first.title, request, conflicts };
  const task = {
    webUrl,
    commit: project.commit,
    requested: true,
    revision,
    rerun: { runId, guidance: request, patch },
    earlierFix: { runId },
  };
  return bench.run(model, { task, limits: { attempts: 3 } });
}

test.each([
  ['reply', call('reply', { text: 'It would round.', done: true })],
  ['give_up', call('give_up', { reason: 'It would round.' })],
])('a question is answered by %s in one call, with the tools that the conversation began with', async (_, move) => {
  const model = scriptedModel([[move]]);
  expect(await revise(model, 'Why not round?')).toMatchObject({
    outcome: 'answered',
    patch: '',
    response: { text: 'It would round.' },
    usage: { modelCalls: 1 },
  });
  expect(JSON.stringify(model.requests[0].tools)).toBe(JSON.stringify(first.tools));
});

test('an unchanged submission answers, and keeps the title and the cause', async () => {
  const result = await revise(scriptedModel([[call('submit', { title: 'Other', fix: 'It would round.' })]]), 'Why?');
  expect(result.response).toEqual({ text: 'It would round.', threads: [], rewritten: false });
  expect(result.report).toContain('It divides to a whole number.');
});

test('conflict markers are sent back before any proof', async () => {
  const tree = await bench.repository.withFiles(first.tree, { 'NOTES.md': `<<<<<<< ${project.commit}\n` });
  const patch = await bench.repository.diff(project.commit, tree);
  const model = scriptedModel([[SUBMIT], [call('give_up', { outcome: 'environment' })]]);
  const result = await revise(model, '', { conflicts: ['NOTES.md'], patch });
  expect(result.outputs[0]).toBe('NOTES.md still has conflict markers.');
  expect(result).toMatchObject({ outcome: 'not_fixed', usage: { modelCalls: 2 } });
});

test('an earlier fix is proven on a new commit without a model, and keeps its write-up and its typed title', async () => {
  const result = await bench.run(null, { task: { webUrl, earlierFix: { runId: first.runId, patch: first.patch } } });
  expect(result).toMatchObject({ verdict: 'verified', title: 'fix: keep fractions' });
  expect(result.report).toContain('proven again on this one');
  expect(result.report).toContain(`${webUrl}/blob/${project.commit}/stats.py#L2`);
});
